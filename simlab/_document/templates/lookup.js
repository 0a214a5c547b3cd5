// A look-up shows the figures and the curve of one row. Its rows run through the choices, the last fastest.
const SVG = "http://www.w3.org/2000/svg";

function drawn(parent, name, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

function drawCurve(svg, chances, stride, length) {
  const [width, height, left, top, below] = [svg.clientWidth || 600, 220, 42, 10, 24];
  const [step, depth] = [(width - left - 4) / length, height - top - below];
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.replaceChildren();
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const y = top + depth * (1 - share);
    drawn(svg, "line", { x1: left, x2: width, y1: y, y2: y });
    drawn(svg, "text", { x: left - 6, y: y + 4, "text-anchor": "end" }, `${100 * share}%`);
  }
  const labelEvery = [1, 2, 5, 10, 20, 50].find((every) => every * step >= 26) ?? 100;
  for (let at = 0; at < length; at++) {
    const [x, wounds, chance] = [left + at * step, 1 + at * stride, chances[at] ?? 0];
    if (at === 0 || (at + 1) % labelEvery === 0) {
      drawn(svg, "text", { x: x + step / 2, y: height - 7, "text-anchor": "middle" }, wounds);
    }
    const bar = { x: x + 0.1 * step, y: top + depth * (1 - chance), width: 0.8 * step, height: depth * chance };
    const told = `${wounds} or more: ${chance ? (100 * chance).toFixed(1) : "<0.1"}%`;
    drawn(drawn(svg, "rect", { ...bar, "data-wounds": wounds, "data-chance": chance }), "title", {}, told);
  }
}

for (const lookup of document.querySelectorAll(".lookup")) {
  const { rows, curves, stride } = JSON.parse(lookup.querySelector("script").textContent);
  const choices = [...lookup.querySelectorAll("select")];
  const rowOf = (places) => rows[places.reduce((row, at, axis) => row * choices[axis].length + at, 0)];
  // Rows that share the first choice share a scale, so that their curves can be compared.
  const perFirst = rows.length / choices[0].length;
  const longest = (first) =>
    rows.slice(first * perFirst, (first + 1) * perFirst).reduce((most, row) => Math.max(most, curves[row?.[0]]?.length ?? 0), 5);
  const show = () => {
    const places = choices.map((choice) => choice.selectedIndex);
    const [curve, ...figures] = rowOf(places) ?? [];
    lookup.querySelectorAll("dd").forEach((cell, at) => (cell.textContent = figures[at] ?? "–"));
    lookup.querySelector(".unusable").hidden = figures.length > 0;
    const svg = lookup.querySelector("svg");
    if (svg) drawCurve(svg, curves[curve] ?? [], stride, longest(places[0]));
  };
  lookup.addEventListener("change", show);
  addEventListener("resize", show);
  show();
}
