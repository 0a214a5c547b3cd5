#import "tables.typ": parts, span-cells, tracks, unparted, widths

#let report = json("content.json")
#let small-paper = report.paper == "a5"
#let (ink, muted, accent, rule) = ("#22262b", "#5b626b", "#14507e", "#d9dde2").map(rgb)
#let body-size = if small-paper { 9.5pt } else { 10.5pt }
#let margin = if small-paper { (x: 13mm, top: 15mm, bottom: 18mm) } else { (x: 25mm, top: 21mm, bottom: 24mm) }

#set document(title: report.title, date: none)
#set text(font: "Libertinus Serif", size: body-size, fill: ink, lang: "en", region: "gb")
#set par(leading: 0.6em, spacing: 0.95em)
#set page(paper: report.paper, margin: margin, footer: context {
  set text(size: 0.8 * body-size, fill: muted)
  grid(columns: (1fr, auto), gutter: 1em, smallcaps(report.title), counter(page).display())
})
#set heading(numbering: (..levels) => if levels.pos().len() == 1 { text(accent, str(levels.at(0))) + h(0.3em) })
#show heading.where(level: 1): set text(size: 1.15em)
#show heading.where(level: 1): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 2): set heading(numbering: none)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.7em)
// A hash or a very long name may break anywhere, rather than run off the page.
#show regex("[^\s\u{200b}]{26,}"): run => run.text.clusters().join(sym.zws)

// An option keeps its dashes, and a figure its margin.
#show regex("--[a-z][a-z-]*|[+−<>]?[0-9][0-9.,%]* ±[0-9.]+"): box

#let caption(item) = text(size: 0.9em, {
  if item.number == "" { strong(item.caption) } else {
    text(accent, strong(item.number)) + h(0.6em) + item.caption
  }
})

// Tables

#let padding = 0.45em

#let ruled(columns, sizes, room, stretch) = {
  let full = sizes.map(size => size.full).sum()
  let spans = span-cells(columns, 0.4pt + muted)
  let first = if spans == () { 1 } else { 2 }
  let rows = range(columns.first().cells.len()).map(row => columns.map(column => {
    let fill = column.fills.at(row)
    table.cell(fill: if fill != "" { rgb(fill) }, column.cells.at(row))
  }))
  table(
    columns: (0pt, ..tracks(sizes, if stretch or full > 0.7 * room { room } else { calc.min(1.3 * full, room) })),
    inset: (x: padding, y: 0.36em),
    align: (x, y) => (if columns.at(x - 1).numeric { right } else { left }) + (if y < first { bottom } else { top }),
    stroke: (x, y) => if y > first { (top: 0.3pt + rule) },
    table.header(
      table.hline(stroke: 0.8pt + ink),
      table.cell(rowspan: first, inset: 0pt)[],
      ..spans,
      ..columns.map(column => strong(column.heading)),
      table.hline(stroke: 0.4pt + ink),
    ),
    ..unparted(rows),
    table.hline(stroke: 0.8pt + ink),
  )
}

// A table taller than `tallest` runs over the page, with its headings repeated, rather than leave a gap.
#let fitted-table(item, room, tallest, stretch: false) = if item.columns != () {
  set text(size: 0.86em, number-width: "tabular")
  set par(leading: 0.45em)
  context for (at, part) in parts(item.columns, item.columns.map(column => widths(column, padding)), item.keys, room).enumerate() {
    let body = {
      block(sticky: true, below: 0.7em, text(size: 1.16em, {
        caption(item)
        if at > 0 { text(size: 0.9em, emph[ (continued)]) }
      }))
      set text(size: part.shrink * 1em)
      ruled(part.columns, part.sizes, room, stretch)
    }
    block(above: 1.7em, below: 1.7em, breakable: measure(block(width: room, body)).height > tallest, body)
  }
}

// Figures and inserts

#let picture(item, width, height) = {
  let (wide, tall) = item.inches
  image(item.path, alt: item.alt, width: calc.min(width, 1in * wide, height * wide / tall))
}

#let insert(item, size, body) = {
  block(below: 0.6em, text(size: size, strong(item.title)))
  if item.subtitle != "" { block(above: 0.6em, text(muted, emph(item.subtitle))) }
  body
  if item.footnote != "" { block(above: 0.7em, text(size: 0.85em, muted, item.footnote)) }
}

#let frame = (top: 2.5pt + accent, rest: 0.5pt + rgb("#aab1b9"))

// A sheet is scaled down until it fits on one page, under its section's heading if it comes first.
// One that would be too small to read runs on over more pages instead.
#let sheet(item, area) = context {
  let drawn(zoom) = block(width: area.width / zoom, stroke: frame, inset: 1.2em, insert(item, 1.6em, {
    for each in item.tables { fitted-table(each, area.width / zoom - 2.4 * body-size, area.height / 2, stretch: true) }
  }))
  let zoom = 1
  let fits(zoom) = measure(drawn(zoom)).height * zoom <= 0.92 * area.height
  while zoom > 0.5 and not fits(zoom) { zoom -= 0.05 }
  if fits(zoom) {
    block(breakable: false, scale(zoom * 100%, reflow: true, origin: top + left, box(drawn(zoom))))
  } else { drawn(1) }
}

#let card(item, width, height) = block(width: width, height: height, stroke: frame, inset: 0.8em, insert(item, 1.35em, {
  block(above: 0.9em, below: 0.6em, par(leading: 0.7em, item.stats.map(((name, value)) => {
    box(stack(spacing: 0.45em, text(size: 0.85em, muted, name), strong(value)))
  }).join(h(1.2em, weak: true))))
  if item.figure != none { picture(item.figure, width - 1.6em.to-absolute(), width) }
}))

#let cards(item, area) = {
  set text(size: 0.85em)
  context {
    let (across, gap) = (2, 3mm)
    let width = (area.width - (across - 1) * gap) / across
    for row in item.cards.chunks(across) {
      let height = calc.max(..row.map(each => measure(card(each, width, auto)).height))
      block(breakable: false, spacing: gap + 1pt, stack(dir: ltr, spacing: gap, ..row.map(each => card(each, width, height))))
    }
  }
}

#let show-block(item, area) = {
  if item.kind == "Heading" {
    heading(level: 2, item.text)
  } else if item.kind == "Paragraph" {
    par(justify: true, item.text)
  } else if item.kind == "Findings" {
    let led(entry) = {
      if entry.lead != "" [#strong(entry.lead) ]
      entry.text
      if entry.see > 0 [ #link(label("section-" + str(entry.see)), text(accent)[See section~#entry.see.])]
    }
    let entries = item.items.map(entry => if entry.details == () { led(entry) } else {
      block(breakable: entry.details.map(line => line.text.len()).sum() > 900, {
        block(sticky: true, below: 0.7em, led(entry))
        set text(size: if item.numbered { 1em } else { 0.86em })
        for line in entry.details { block(spacing: 0.7em, led(line)) }
      })
    })
    let spacing = if item.items.any(entry => entry.details != ()) { 1.4em } else { 0.9em }
    if item.numbered {
      enum(spacing: spacing, body-indent: 0.7em, numbering: at => text(accent, strong[#at.]), ..entries)
    } else {
      // A short list is not parted.
      let is-long = item.items.any(entry => entry.details != ()) or item.items.map(entry => entry.text.len()).sum(default: 0) > 400
      block(breakable: is-long, list(spacing: spacing, body-indent: 0.7em, marker: text(accent, sym.bullet), ..entries))
    }
  } else if item.kind == "Note" {
    let (lead, color) = if item.warning { ("Warning.", rgb("#c4520a")) } else { ("Note.", accent) }
    set text(size: if item.warning { 1em } else { 0.86em })
    block(width: 100%, breakable: item.text.len() > 600, inset: 0.75em, fill: color.lighten(94%), stroke: (left: 2pt + color))[#strong(lead) #item.text]
  } else if item.kind == "Code" {
    block(width: 100%, inset: 0.75em, fill: rgb("#f4f5f7"), text(size: 0.92em, raw(item.text, block: true)))
  } else if item.kind == "PageBreak" {
    pagebreak(weak: true)
  } else if item.kind == "Table" {
    fitted-table(item, area.width, 0.4 * area.height)
  } else if item.kind == "Figure" {
    block(breakable: false, width: 100%, spacing: 1.5em, {
      align(center, picture(item, area.width, 0.82 * area.height))
      block(above: 0.5em, caption(item))
    })
  } else if item.kind == "Sheet" {
    sheet(item, area)
  } else if item.kind == "Cards" {
    cards(item, area)
  }
}

#block(width: 100%, below: 1.4em, inset: (bottom: 1em), stroke: (bottom: 2pt + accent), {
  block(below: 0.9em, text(size: 2.3em, par(leading: 0.35em, strong(report.title))))
  if report.subtitle != "" { text(size: 1.1em, muted, emph(report.subtitle)) }
})

#context {
  let area = (width: page.width - 2 * margin.x, height: page.height - margin.top - margin.bottom)
  for (number, section) in report.sections.enumerate() {
    let kinds = section.blocks.map(item => item.kind)
    if kinds != () and kinds.first() in ("Sheet", "Cards") { pagebreak(weak: true) }
    [#heading(level: 1, section.title)#label("section-" + str(number + 1))]
    for (at, item) in section.blocks.enumerate() {
      let alone = item.kind == "Sheet"
      // A heading goes to the new page with its sheet.
      let leads-sheet = item.kind == "Heading" and kinds.at(at + 1, default: none) == "Sheet"
      if at > 0 and (leads-sheet or (alone and kinds.at(at - 1) != "Heading")) { pagebreak(weak: true) }
      // A few words that introduce a table, a figure or a list stay on its page.
      let (words, led) = if item.kind == "Paragraph" { (item.text, ("Findings", "Table", "Figure")) } else if item.kind == "Findings" {
        (item.items.map(entry => (entry, ..entry.details).map(line => line.text).sum()).sum(default: ""), ("Table", "Figure"))
      } else { ("", ()) }
      let introduces = words.len() < 400 and kinds.at(at + 1, default: none) in led
      if introduces { block(sticky: true, show-block(item, area)) } else { show-block(item, area) }
      if alone or item.kind == "Cards" { pagebreak(weak: true) }
    }
    if number == 0 and report.sections.len() > 1 {
      show outline.entry: set block(above: 0.7em)
      set text(size: 0.9em)
      block(above: 1.7em, breakable: report.sections.len() > 25, outline(title: "Contents", depth: 1))
      if not small-paper { pagebreak(weak: true) }
    }
  }
}
