// Fitting a table to a page. A column has a heading, a span, cells, its longest cells, and is numeric or not.

// The least width that a column can do with, the width at which nothing in it wraps, and that of its cells.
#let widths(column, padding, wrap-at: 11em) = {
  let widest(texts, style) = calc.max(0pt, ..texts.map(each => measure(style(each)).width))
  let (most, extra) = (wrap-at.to-absolute(), (2 * padding).to-absolute() + 0.5pt)
  let heading = widest(column.heading.split(" "), strong)
  let cells = widest(column.longest, text)
  let least = calc.max(calc.min(heading, most), if column.numeric and cells < 1.5 * most { cells } else { calc.min(cells, most) })
  (least: least + extra, full: calc.max(cells, measure(strong(column.heading)).width) + extra, cells: cells)
}

// The runs of neighbours for which `alike` holds, as lists of their places.
#let runs(count, alike) = {
  let found = ()
  for at in range(count) {
    if at > 0 and alike(at) { found.last().push(at) } else { found.push((at,)) }
  }
  found
}

// Groups of columns that each fit in `room`, of about equal width, each led by the key columns.
// Columns under one upper heading stay together if they can.
#let split(columns, sizes, keys, room) = {
  let total(group) = group.map(at => sizes.at(at).least).sum(default: 0pt)
  if total(range(sizes.len())) <= room { return (range(sizes.len()),) }
  while keys > 0 and total(range(keys)) > 0.6 * room { keys -= 1 }
  let (lead, rest) = (range(keys), range(keys, sizes.len()))
  let target = total(rest) / calc.ceil(total(rest) / (room - total(lead)))
  let groups = ((),)
  for run in runs(columns.len(), at => at > keys and columns.at(at).span not in ("",) and columns.at(at).span == columns.at(at - 1).span).slice(keys) {
    for unit in if total(lead + run) <= room { (run,) } else { run.map(at => (at,)) } {
      let group = groups.last()
      if group != () and (total(lead + group + unit) > room or total(group) >= target) { groups.push(()) }
      groups.last() += unit
    }
  }
  groups.map(group => lead + group)
}

// A table that is a little too wide shrinks; one that is much too wide continues below.
// Each part has its columns and their sizes, at `shrink` times the size of the text.
#let parts(columns, sizes, keys, room) = {
  let fit = room / sizes.map(size => size.least).sum()
  let shrink = if fit >= 1 { 1 } else if fit >= 0.8 { fit * 0.995 } else { 0.9 }
  let sizes = sizes.map(size => size.pairs().map(((name, width)) => (name, width * shrink)).to-dict())
  split(columns, sizes, keys, room).map(group => (
    columns: group.map(at => columns.at(at)), sizes: group.map(at => sizes.at(at)), shrink: shrink,
  ))
}

// Widths that add up to `wanted`.
#let tracks(sizes, wanted) = {
  let (least, full) = (sizes.map(size => size.least).sum(), sizes.map(size => size.full).sum())
  if full <= wanted { return sizes.map(size => size.full + (wanted - full) / sizes.len()) }
  // One very long cell does not take all the room for its column.
  let wishes = sizes.map(size => calc.max(calc.min(size.full, wanted) - size.least, 0pt))
  sizes.zip(wishes).map(((size, wish)) => size.least + wish * ((wanted - least) / calc.max(wishes.sum(), 1pt)))
}

// The upper row of headings, if there is one. Neighbours with the same heading share a cell.
#let span-cells(columns, rule, ..style) = if columns.any(column => column.span != "") {
  runs(columns.len(), at => columns.at(at).span == columns.at(at - 1).span).map(run => {
    let span = columns.at(run.first()).span
    table.cell(colspan: run.len(), inset: (bottom: 0pt), align: center + bottom, ..style, if span != "" {
      block(width: 100%, inset: (bottom: 0.35em), stroke: (bottom: rule), strong(span))
    })
  })
} else { () }

// The rows' cells, for a table whose first column has no width. A cell there spans the rows that a page must
// not part: the first and last three to six, and each for which `follows` holds and the one before it.
#let unparted(rows, follows: at => false) = {
  let kept = calc.clamp(calc.quo(rows.len(), 4), 3, 6)
  for run in runs(rows.len(), at => at < kept or at > rows.len() - kept or follows(at)) {
    (table.cell(rowspan: run.len(), breakable: false, inset: 0pt, stroke: none, fill: none)[],)
    run.map(at => rows.at(at)).flatten()
  }
}
