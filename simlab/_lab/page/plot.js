// Curves that give their values under the pointer, or under the arrow keys.
import { html, scaleLinear, scaleSymlog, useLayoutEffect, useRef, useState } from "./vendor/libraries.js";

const COLOURS = ["#14507e", "#c4520a", "#00805f", "#a8487f", "#8f6b00", "#22262b"];
const MARGIN = { left: 44, right: 14, top: 10, bottom: 38 };
const WIDE_SPAN = 200;

/** With a baseline or many lines, each name gets a panel. All the panels share their scales. */
export function Plot({ block }) {
  const names = [...new Set(block.lines.map((line) => line.name))];
  const isSplit =
    names.length > COLOURS.length || (names.length > 1 && block.lines.some((line) => line.isPinned));
  const lines = block.lines.map((line) => ({
    ...line,
    colour: COLOURS[isSplit ? 0 : names.indexOf(line.name)],
  }));
  const points = lines.flatMap((line) => line.points);
  const xs = [...new Set(points.map(([x]) => x))].sort((a, b) => a - b);
  const ys = points.map(([, y]) => y);
  const span = [Math.min(0, ...ys), Math.max(block.isRate ? 0.01 : 1, ...ys)];
  const panel = (name, own) => html`<${Panel} key=${name} ...${{ block, name, xs, span }} lines=${own} />`;
  return html`<figure class=${isSplit ? "sl-plot sl-split" : "sl-plot"}>
    <figcaption>${block.title}</figcaption>
    <div>${
      isSplit
        ? names.map((name) =>
            panel(
              name,
              lines.filter((line) => line.name === name),
            ),
          )
        : panel("", lines)
    }</div>
  </figure>`;
}

function Panel({ block, name, lines, xs, span }) {
  const [element, width] = useWidth();
  const [at, setAt] = useState(null);
  const height = name ? 170 : 250;
  const [first, last] = [xs[0], xs.at(-1)];
  const isWide = !block.isWhole && last > WIDE_SPAN && xs.some((x) => x > 0 && x < last / 20);
  const x = (isWide ? scaleSymlog().constant(5) : scaleLinear())
    .domain([first, last])
    .range([MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear()
    .domain(span)
    .nice(5)
    .range([height - MARGIN.bottom, MARGIN.top]);

  function point(event) {
    const exact = Math.min(
      Math.max(x.invert(event.clientX - event.currentTarget.getBoundingClientRect().left), first),
      last,
    );
    const nearest = xs.reduce((best, each) =>
      Math.abs(each - exact) < Math.abs(best - exact) ? each : best,
    );
    setAt(block.isStepped ? Math.min(Math.max(Math.round(exact), first), last) : nearest);
  }
  // A step holds from just past the point before it, up to its own.
  const reading = (line, at) =>
    line.points.find(([own]) => (block.isStepped ? own >= at : own === at))?.[2] ?? "–";
  function onKeyDown(event) {
    const isEdge = (each, index) =>
      lines.some((line) => reading(line, each) !== reading(line, xs[index + 1]));
    const stops = block.isStepped ? xs.filter(isEdge) : xs;
    const moves = {
      ArrowRight: stops.find((each) => each > (at ?? -Infinity)),
      ArrowLeft: stops.findLast((each) => each < (at ?? Infinity)),
    };
    if (event.key in moves) (event.preventDefault(), setAt(moves[event.key] ?? at));
  }
  const path = ({ points }) =>
    points
      .map(([a, b], index) =>
        !index ? `M${x(a)},${y(b)}` : block.isStepped ? `V${y(b)}H${x(a)}` : `L${x(a)},${y(b)}`,
      )
      .join("");
  const xWords = (value) => block.names?.[value] ?? value.toLocaleString("en");
  const title = (line) =>
    name || !line.name
      ? line.isPinned
        ? "pinned"
        : lines.length > 1
          ? "now"
          : ""
      : line.name + (line.isPinned ? " (pinned)" : "");
  const dashes = (line) => (line.isPinned ? "5 4" : null);

  return html`<div class="sl-panel" ref=${element}>
    ${name && html`<h4>${name}</h4>`}
    <svg width=${width} height=${height} tabindex="0" role="img" onKeyDown=${onKeyDown}
      onBlur=${() => setAt(null)}
      aria-label="${[block.title, name].filter(Boolean).join(": ")}. The left and right arrows read its values."
      onPointerMove=${point} onPointerDown=${point}
        onPointerLeave=${(event) => event.pointerType === "mouse" && setAt(null)}>
      ${y.ticks(5).map(
        (tick) => html`<g class="sl-y" transform="translate(0,${y(tick)})">
        <line x1=${MARGIN.left} x2=${width - MARGIN.right} />
        <text x=${MARGIN.left - 6} dy="0.32em">${y.tickFormat(5, block.isRate ? "%" : "f")(tick)}</text>
      </g>`,
      )}
      ${ticksOf(x, block, isWide).map((tick) => html`<text class="sl-x" x=${x(tick)}
        y=${height - 22}>${xWords(tick)}</text>`)}
      <text class="sl-x" x=${(MARGIN.left + width) / 2} y=${height - 5}>${block.x}</text>
      ${lines.map((line) => html`<path d=${path(line)} stroke=${line.colour}
        stroke-dasharray=${dashes(line)} />`)}
      ${at !== null && html`<line class="sl-cursor" x1=${x(at)} x2=${x(at)} y1=${MARGIN.top}
        y2=${height - MARGIN.bottom} />`}
    </svg>
    <ul class="sl-legend" aria-live="polite">
      <li class="sl-at">${at === null ? "Point at the plot for its values" : `${block.x}: ${xWords(at)}`}</li>
      ${lines.map(
        (line) => html`<li>
        <svg width="20" height="8"><path d="M0,4H20" stroke=${line.colour}
          stroke-dasharray=${dashes(line)} /></svg>
        <span>${title(line)}</span> <b>${at !== null && reading(line, at)}</b>
      </li>`,
      )}
    </ul>
  </div>`;
}

/** As many as there is room for. */
function ticksOf(x, block, isWide) {
  const [first, last] = x.domain();
  const round = [0, ...[1, 10, 100, 1e3, 1e4, 1e5].flatMap((ten) => [ten, 2 * ten, 5 * ten])];
  const all = block.names?.length ? block.names.keys() : isWide ? round : x.ticks(8).filter(Number.isInteger);
  const gap = block.names?.length ? 60 : 34;
  return [...all]
    .filter((tick) => tick >= first && tick <= last)
    .reduce((kept, tick) => (kept.length && x(tick) - x(kept.at(-1)) < gap ? kept : [...kept, tick]), []);
}

function useWidth() {
  const element = useRef();
  const [width, setWidth] = useState(300);
  useLayoutEffect(() => {
    const measure = () => element.current && setWidth(element.current.clientWidth || 300);
    const observer = new ResizeObserver(measure);
    observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width];
}
