#import "tables.typ": parts, span-cells, tracks, unparted, widths

#let book = json("content.json")
#let theme = book.theme
#let shade(colour) = if theme.greyscale { luma(colour) } else { colour }
#let ink = if theme.greyscale { luma(0) } else { rgb(theme.ink) }
#let accent = shade(rgb(theme.accent))
#let tint = shade(if theme.tint == "" { rgb(theme.accent).lighten(93%) } else { rgb(theme.tint) })
#let deep-tint = accent.lighten(78%)
#let is-pale = luma(accent).components().first() > 60%
#let on-accent = if is-pale { ink } else { shade(white) }
#let titled(size, body, fill: if is-pale { ink } else { accent }) = text(font: theme.heading_font, size: size, fill: fill, weight: "bold", body)

#let (paper-width, paper-height) = theme.paper.map(side => side * 1mm)
#let (card-width, card-height) = theme.card.map(side => side * 1mm)
#let margin = theme.margins.pairs().map(((side, length)) => (side, length * 1mm)).to-dict()
#let area = (width: paper-width - margin.inside - margin.outside, height: paper-height - margin.top - margin.bottom)

#set document(title: book.title, date: none)
#set text(font: theme.font, size: theme.size * 1pt, fill: ink, lang: "en", region: "gb", hyphenate: false)
#set par(leading: 0.55em, spacing: 0.8em)
// A very long name may break anywhere, rather than run off the page.
#show regex("[^\s\u{200b}]{22,}"): run => run.text.clusters().join(sym.zws)
// A number stays on the line of its unit.
#show regex("\d (m|cm|km|ft|yd|kg)\b"): found => found.text.replace(" ", "\u{a0}")

// Tables

#let padding = 0.4em
#let small(body) = {
  set text(size: 0.9em, number-width: "tabular", number-type: "lining")
  set par(leading: 0.4em)
  body
}
#let sizes-of(item) = item.columns.map(column => widths(column, padding, wrap-at: 9.5em))
#let is-bare(item, row) = row in item.leads and item.columns.slice(1).all(column => column.cells.at(row) == "")
#let repeats(item, row) = row > 0 and row not in item.leads and row - 1 not in item.leads and item.columns.first().cells.at(row) == item.columns.first().cells.at(row - 1)

#let banded(item, columns, sizes, room, pad, side: padding) = {
  let (rows, band) = ((), 0)
  for row in range(columns.first().cells.len()) {
    let is-lead = row in item.leads
    if is-lead { band = 0 } else if not repeats(item, row) { band += 1 }
    let cell = table.cell.with(fill: if is-lead { deep-tint } else if calc.even(band) { tint })
    rows.push(if is-bare(item, row) { (cell(colspan: columns.len(), align: left, strong(columns.first().cells.at(row))),) } else {
      columns.zip(sizes).enumerate().map(((at, (column, size))) => {
        let body = if at == 0 and repeats(item, row) { none } else if is-lead { strong(column.cells.at(row)) } else { column.cells.at(row) }
        let is-figure = column.numeric and column.longest.all(each => each.match(regex("[A-Za-z ]")) == none)
        // Figures line up on the right, under the middle of their heading.
        if is-figure and size.cells < size.least { body = box(width: size.cells + 0.2pt, align(right, body)) }
        cell(align: if column.numeric { center } else { left } + top, body)
      })
    })
  }
  // A short group stays whole, and a longer one keeps two rows at each end.
  let groups = item.leads.zip((..item.leads, rows.len()).slice(1))
  let follows(row) = repeats(item, row) or groups.any(((lead, end)) => lead < row and row < end and (end - lead <= 5 or row - lead <= 2 or row == end - 1))
  let spans = span-cells(columns, 0.4pt + on-accent, fill: accent)
  show table.cell: cell => if cell.y < 1 + int(spans != ()) { set text(fill: on-accent); cell } else { cell }
  // Columns of figures are equally wide, if there is room for that.
  let widest = calc.max(0pt, ..columns.zip(sizes).filter(((column, _)) => column.numeric).map(((_, size)) => size.full))
  let even = columns.zip(sizes).map(((column, size)) => if column.numeric { (..size, full: widest) } else { size })
  // A table of words gives its spare room to its last column.
  let spare = calc.max(0pt, room - sizes.map(size => size.full).sum())
  if columns.all(column => not column.numeric) { even.last().full += 0.8 * spare }
  table(
    columns: (0pt, ..tracks(if even.map(size => size.full).sum() <= room { even } else { sizes }, room)),
    inset: (x: side, y: pad),
    // A list that is set in several blocks has a gutter between them.
    stroke: (x, y) => if x > 1 and columns.at(x - 1).heading == columns.first().heading { (left: 0.4em + shade(white)) },
    table.header(
      table.cell(rowspan: 1 + int(spans != ()), inset: 0pt)[],
      ..spans,
      ..columns.map(column => table.cell(fill: accent, align: if column.numeric { center } else { left } + bottom, strong(column.heading))),
    ),
    ..unparted(rows, follows: follows),
    table.hline(stroke: 0.6pt + accent),
  )
}

#let bars(item, sizes, room, pad) = {
  let (names, figures) = item.columns
  let label = calc.min(sizes.first().full, 0.45 * room)
  let longest = room - label - sizes.last().cells - 1em.to-absolute()
  let rows = item.bars.enumerate().map(((row, share)) => (
    table.cell(align: right + horizon, inset: (right: 0.5em), names.cells.at(row)),
    table.cell(align: horizon, stroke: (left: 0.6pt + ink), stack(dir: ltr, spacing: 0.4em, rect(width: share * longest, height: 0.8em, fill: accent), figures.cells.at(row))),
  ))
  table(columns: (0pt, label, room - label), inset: (x: 0pt, y: pad - 0.16em), stroke: none, ..unparted(rows))
}

// A short table is never parted. A long one is set closer, and runs over the page with its headings repeated.
#let titled-table(item, room, close: false) = small(context {
  let pad = if close or item.columns.first().cells.len() > 15 { 0.26em } else { 0.36em }
  let sizes = sizes-of(item)
  let all = if item.bars == () { parts(item.columns, sizes, 1, room) } else { ((shrink: 1),) }
  for (at, part) in all.enumerate() {
    let has-note = item.note != "" and at == all.len() - 1
    let body = {
      block(sticky: true, below: 0.55em, titled(1.15em, item.title + if at > 0 { " (continued)" }))
      block(sticky: has-note, above: 0pt, below: 0.55em, text(size: part.shrink * 1em, {
        if item.bars == () { banded(item, part.columns, part.sizes, room, pad) } else { bars(item, sizes, room, pad) }
      }))
      if has-note { block(above: 0.55em, text(size: 0.92em, emph(item.note))) }
    }
    block(width: room, above: 1.5em, below: 1.5em, breakable: measure(block(width: room, body)).height > 0.4 * area.height, body)
  }
})

// Narrow tables that follow one another stand side by side. With `tail`, the last never has a page to itself.
#let packed(items, room, tail: false, close: false) = context {
  let gap = 1.2em.to-absolute()
  let natural(item) = measure(small(context box(width: calc.max(sizes-of(item).map(size => size.full).sum(), measure(titled(1.15em, item.title)).width)))).width
  let is-small(item) = item.bars == () and item.columns.first().cells.len() <= 8
  let shelves = ()
  for item in items {
    let shelf = shelves.at(-1, default: ()) + ((item: item, width: natural(item)),)
    let fits = shelf.map(each => each.width + gap).sum() - gap <= room and shelf.all(each => is-small(each.item) and each.item.columns.len() == item.columns.len())
    if fits and shelves != () { shelves.last() = shelf } else { shelves.push(shelf.slice(-1)) }
  }
  for (at, shelf) in shelves.enumerate() {
    show: body => if tail and at == shelves.len() - 2 { block(sticky: true, above: 1.35em, below: 1.35em, body) } else { body }
    if shelf.len() == 1 { titled-table(shelf.first().item, room, close: close) } else {
      let spare = (room - gap * (shelf.len() - 1) - shelf.map(each => each.width).sum()) / shelf.len()
      block(above: 1.35em, below: 1.35em, breakable: false, stack(dir: ltr, spacing: gap, ..shelf.map(each => titled-table(each.item, each.width + spare, close: close))))
    }
  }
}

// Pages

// `drawn` is given a width. It is shown at a zoom from `least` to `most` at which it fits, or else not at all.
#let zoomed(drawn, width, height, least, most) = {
  let room-at(zoom) = height / (measure(drawn(width / zoom)).height * zoom + 0.01pt)
  let (low, high) = (least, most)
  if room-at(most) >= 1 { low = most } else if room-at(least) < 1 { return none }
  while high - low > 0.04 {
    let middle = (low + high) / 2
    if room-at(middle) >= 1 { low = middle } else { high = middle }
  }
  scale(low * 100%, reflow: true, origin: top + left, box(drawn(width / low)))
}

#let chapter(item, width, ..style) = {
  heading(item.title)
  for words in item.text.split("\n\n").filter(words => words != "") { block(sticky: true, par(justify: true, words)) }
  packed(item.tables, width, ..style)
}

// To fit one page, a sheet is set closer and may shrink a little. Failing that, it runs on at full size.
#let sheet(item) = context {
  let tried(least, most, ..style) = zoomed(width => block(width: width, chapter(item, width, ..style)), area.width, area.height - 1pt, least, most)
  let fitted = tried(1, 1.2)
  if fitted == none { fitted = tried(0.95, 1, close: true) }
  if fitted != none { fitted } else {
    page(header: context if not query(heading).any(each => each.location().page() == here().page()) { titled(1em, item.title + " (continued)") }, chapter(item, area.width, tail: true))
  }
}

#let card(item) = box(width: card-width, height: card-height, inset: 3mm, {
  // A card with a column for each die needs smaller print.
  let is-dense = book.cards.any(other => other.tables.any(each => each.leads != ()))
  set text(size: card-width / 63mm * if is-dense { 7.6pt } else { 9.5pt })
  set par(leading: 0.4em)
  set block(spacing: 0.7em)
  let (width, height) = (card-width - 10mm, card-height - 10mm)
  let head(width) = block(width: width, {
    titled(card-width / 63mm * 13pt, item.title)
    if item.kind != "" { block(above: 0.5em, emph(item.kind)) }
  })
  let body(width) = block(width: width, {
    if item.facts != () {
      par(leading: 0.7em, item.facts.map(((name, value)) => box(stack(spacing: 0.4em, text(size: 0.85em, name), text(size: 1.15em, strong(value))))).join(h(0.9em, weak: true)))
    }
    if item.special != "" { block(item.special) }
    for each in item.tables {
      if each.title != "" { block(above: 1em, below: 0.5em, titled(0.95em, each.title)) }
      small(context {
        let sizes = each.columns.map(column => widths(column, 0.25em, wrap-at: 7em))
        if each.bars != () { bars(each, sizes, width, 0.36em) } else { for part in parts(each.columns, sizes, 1, width) {
          block(text(size: part.shrink * 1em, banded(each, part.columns, part.sizes, width, if is-dense { 0.3em } else { 0.45em }, side: 0.25em)))
        } }
      })
    }
  })
  block(width: 100%, height: 100%, inset: 2mm, radius: 1.5mm, stroke: 0.6pt + accent, context {
    let above = block(below: 0pt, inset: (bottom: 0.5em), stroke: (bottom: 1.2pt + accent), zoomed(head, width, 0.25 * height, 0.1, 1))
    let below = block(width: width, zoomed(width => block(width: width, text(size: card-width / 63mm * 6pt, emph(item.note))), width, 0.15 * height, 0.1, 1))
    above
    block(above: 2mm, zoomed(body, width, height - measure(above).height - measure(below).height - 3.5mm, 0.05, if is-dense { 1.15 } else { 1 }))
    place(bottom, below)
  })
})

// The cards touch, so that one cut parts two. The marks stand outside them.
#let card-page(items, across) = {
  let (across, down) = (calc.min(across, items.len()), calc.ceil(items.len() / across))
  let (width, height) = (across * card-width, down * card-height)
  let mark(x, y, angle) = place(line(start: (x, y), angle: angle, length: 4mm, stroke: 0.25pt + luma(0)))
  block(width: width, height: height, {
    for x in range(across + 1).map(at => at * card-width) { mark(x, -1.5mm, -90deg); mark(x, height + 1.5mm, 90deg) }
    for y in range(down + 1).map(at => at * card-height) { mark(-1.5mm, y, 180deg); mark(width + 1.5mm, y, 0deg) }
    place(grid(columns: across, ..items.map(card)))
  })
}

#show heading: it => block(sticky: true, width: 100%, above: 1.6em, below: 0.8em, inset: (bottom: 0.35em), stroke: (bottom: 1.2pt + accent), titled(1.15em, it.body))

#if "piece" in sys.inputs {
  let item = book.pieces.at(sys.inputs.piece)
  set page(width: auto, height: auto, fill: none, margin: if "facts" in item { 0pt } else { 2pt })
  if "facts" in item { card(item) } else { block(width: area.width, titled-table(item, area.width)) }
} else {
  set page(width: paper-width, height: paper-height, margin: margin, binding: if calc.odd(theme.first_page) { left } else { right }, footer: if theme.page_numbers {
    context {
      let number = here().page() + theme.first_page - 1
      set text(size: 0.8em)
      let ends = (smallcaps(book.title), strong(str(number)))
      if calc.odd(number) { align(right, ends.join(h(1em))) } else { ends.rev().join(h(1em)) }
    }
  })
  for item in book.chapters { chapter(item, area.width) }
  for item in book.sheets { pagebreak(weak: true); sheet(item) }
  let (across, down) = ((paper-width - 12mm) / card-width, (paper-height - 12mm) / card-height).map(count => calc.floor(count + 1e-9))
  for items in book.cards.chunks(across * down) {
    page(margin: 0pt, footer: none, place(dx: (paper-width - across * card-width) / 2, dy: (paper-height - down * card-height) / 2, card-page(items, across)))
  }
}
