// Every report. All content arrives as JSON strings, which typst prints as they are.
#let report = json(bytes(sys.inputs.report))

#let ink = rgb("#1b2430")
#let muted = rgb("#5b6675")
#let accent = rgb("#14567a")
#let rule = 0.5pt + rgb("#cfd6de")
#let tones = (
  plain: (ink: ink, fill: none, mark: ""),
  muted: (ink: muted, fill: none, mark: ""),
  good: (ink: rgb("#0b5d47"), fill: rgb("#e3f4ee"), mark: "✓ "),
  caution: (ink: rgb("#744a00"), fill: rgb("#fdf3dc"), mark: "! "),
  bad: (ink: rgb("#9c2a0c"), fill: rgb("#fce8e1"), mark: "✗ "),
  info: (ink: accent, fill: rgb("#e8f1f8"), mark: ""),
  variant: (ink: rgb("#8a3c00"), fill: rgb("#fde0c8"), mark: ""),
  normal: (ink: rgb("#004d7a"), fill: rgb("#d3e9f7"), mark: ""),
)
// Lets a long unbroken word, such as a checksum or a path, wrap inside its cell.
#let wrapping(body) = {
  show regex("[!-~]{22,}"): word => word.text.clusters().chunks(4).map(part => box(part.join())).join()
  body
}

// Where a report has several parts: the name of this page's, and the page's place in it.
#let place-in-part() = {
  let starts = query(<part>).map(mark => (name: mark.value, page: mark.location().page()))
  let page = here().page()
  let part = starts.filter(start => start.page <= page).last()
  let next = starts.map(start => start.page).find(first => first > page)
  let end = if next == none { counter(std.page).final().first() + 1 } else { next }
  if starts.len() > 1 [#part.name #(page - part.page + 1)/#(end - part.page)~ · ~]
}

#set document(title: report.title, author: report.laboratory)
#set text(
  font: (
    "Inter", "Noto Sans", "Noto Sans CJK SC", "Noto Sans Arabic", "Noto Sans Hebrew", "Noto Sans Thai",
    "Noto Sans Devanagari",
  ),
  size: 9pt,
  fill: ink,
  features: (calt: 0),
)
#set par(leading: 0.6em, spacing: 0.9em)
#set page(
  paper: report.paper,
  margin: (x: 18mm, top: 27mm, bottom: 19mm),
  header-ascent: 5mm,
  header: text(7.5pt, muted, block(
    stroke: (bottom: rule),
    inset: (bottom: 5pt),
    grid(columns: (1fr, auto), gutter: 14pt, align: bottom, report.identity, align(right, report.dates)),
  )),
  footer: text(7.5pt, muted, grid(
    columns: (1fr, auto),
    gutter: 14pt,
    (report.status, report.laboratory, report.software).filter(part => part != "").join("  ·  "),
    context [#place-in-part()Page #counter(page).display() of #counter(page).final().first()],
  )),
  foreground: if report.draft { pdf.artifact(rotate(-35deg, text(110pt, rgb(27, 36, 48, 11), "DRAFT"))) },
)
#show heading: set text(weight: "semibold", fill: accent)
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 1): set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 2): set text(10pt)
#show heading.where(level: 2): set block(above: 1.4em, below: 0.7em)

#let caption(words) = if words != "" { block(above: 0.6em, text(7.5pt, muted, words)) }

#let cell(value) = if type(value) == str { value } else {
  let tone = tones.at(value.tone)
  table.cell(fill: tone.fill, {
    text(tone.ink, weight: if tone.mark == "" { "regular" } else { "semibold" }, tone.mark + value.text)
    if value.detail != "" { linebreak() + text(7pt, muted, value.detail) }
  })
}

// The least and the most that each column wants, in characters: by its longest word, and by its usual length.
#let wants(item) = item.columns.enumerate().map(((index, title)) => {
  let texts = item.rows.slice(0, calc.min(60, item.rows.len())).map(row => row.at(index)).map(value => {
    if type(value) == str { value } else { value.text }
  })
  let word = calc.max(..(title, ..texts).map(t => t.split(" ")).flatten().map(w => w.clusters().len()))
  let longest = calc.max(0, ..texts.map(t => t.clusters().len()))
  let detail = calc.max(0, ..item.rows.slice(0, texts.len()).map(row => row.at(index)).map(value => {
    if type(value) == str { 0 } else { value.detail.len() }
  }))
  let lines = calc.min(calc.pow(longest + 1, 0.8) * 1.9 + 2, 45)
  (least: calc.min(word, 14) + 4, most: calc.max(calc.min(word, 22) + 4, lines, calc.min(detail * 0.8, 26)))
})

// Where a line's characters are too few for all, columns give up only what they have above their least.
#let shares(item) = {
  let (wanted, room) = (wants(item), if item.columns.len() > 7 { 125 } else { 110 })
  let (least, most) = (wanted.map(each => each.least).sum(), wanted.map(each => each.most).sum())
  let granted = calc.clamp((room - least) / calc.max(most - least, 1), 0.2, 1)
  wanted.map(each => each.least + granted * (each.most - each.least))
}

#let draw(item) = if item.kind == "heading" {
  heading(level: item.level, item.text)
} else if item.kind == "paragraph" {
  let tone = tones.at(item.tone)
  if item.tone == "plain" { par(item.text) } else if item.tone == "muted" {
    text(7.5pt, muted, par(item.text))
  } else {
    block(width: 100%, fill: tone.fill, inset: 7pt, stroke: (left: 2pt + tone.ink), item.text)
  }
} else if item.kind == "bullets" {
  list(..item.items)
} else if item.kind == "facts" {
  let facts = wrapping(grid(
    columns: (27%, 1fr), column-gutter: 8pt, row-gutter: 6pt,
    ..item.items.map(((label, value)) => (text(muted, label), value)).flatten(),
  ))
  if item.closing {
    block(width: 100%, breakable: false, above: 1.5em, inset: 8pt, stroke: 0.7pt + accent, facts)
  } else { facts }
} else if item.kind == "table" {
  set text(if item.columns.len() > 7 { 7pt } else { 8pt })
  set table.cell(breakable: false)
  block(breakable: item.rows.len() > 8, {
    wrapping(table(
      columns: (if item.widths.len() > 0 { item.widths } else { shares(item) }).map(share => share * 1fr),
      stroke: (bottom: rule, rest: none),
      inset: (x: 4pt, y: 4.5pt),
      table.header(..item.columns.map(t => table.cell(fill: rgb("#eef2f6"), text(weight: "semibold", t)))),
      ..item.rows.flatten().map(cell),
    ))
    caption(item.caption)
  })
} else if item.kind == "figure" {
  block(breakable: false, {
    image(bytes(item.svg), format: "svg", width: 100%, alt: item.caption)
    caption(item.caption)
  })
} else if item.kind == "page_break" {
  pagebreak(weak: true)
  if item.part != "" [#metadata(item.part) <part>]
}

#metadata(report.part) <part>
#grid(
  columns: (1fr, auto, auto),
  column-gutter: 10pt,
  align: horizon,
  text(15pt, accent, weight: "semibold", report.title),
  block(width: if report.laboratory == "" { 0mm } else { 52mm }, align(right, {
    text(weight: "semibold", report.laboratory)
    if report.laboratory_details != "" { linebreak() + text(7.5pt, muted, report.laboratory_details) }
  })),
  if report.logo != "" { image(bytes(report.logo), format: "svg", width: 26mm, height: 16mm, fit: "contain") },
)
#v(4pt)
#{
  let closing = report.blocks.position(item => item.at("closing", default: false))
  let before = if closing == none { () } else { report.blocks.slice(0, closing) }
  let since-heading = before.rev().position(item => item.kind == "heading")
  // Words between a heading and its figure stay with both.
  let is-a-key(index) = report.blocks.slice(index, calc.min(index + 2, report.blocks.len())).map(item => item.kind) == ("paragraph", "figure")
  let leftwards = false
  for (index, item) in report.blocks.enumerate() {
    if item.kind == "page_break" { leftwards = item.right_to_left }
    set text(dir: if leftwards { rtl } else { ltr })
    if since-heading != none and closing - since-heading <= index and index < closing {
      block(sticky: true, breakable: false, draw(item))
    } else if index > 0 and report.blocks.at(index - 1).kind == "heading" and is-a-key(index) {
      block(sticky: true, draw(item))
    } else { draw(item) }
  }
}
