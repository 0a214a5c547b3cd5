// Tables and plots. A sampled one shows a first answer, and then sharpens.
import { html, useEffect, useLayoutEffect, useRef, useState } from "./vendor/libraries.js";
import { Dated, Notes, Problem } from "./parts.js";
import { Plot } from "./plot.js";
import { useSession } from "./session.js";

/** A table that is wider than its room becomes a card for each row. */
function useFit(block) {
  const element = useRef();
  function fit() {
    const table = element.current;
    table?.classList.remove("sl-tiles");
    table?.classList.toggle("sl-tiles", table.offsetWidth > table.parentNode.clientWidth);
  }
  useLayoutEffect(fit, [block]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => requestAnimationFrame(fit));
    observer.observe(element.current.closest(".sl-workbench"));
    return () => observer.disconnect();
  }, []);
  return element;
}

function Table({ block }) {
  const element = useFit(block);
  const cell = ({ text, change, was }, at) => html`<td data-head=${block.heads[at]}>
    <b>${text}</b>${was && html`<small>${change && html`<em>${change}</em> `}<span>${was}</span></small>`}
  </td>`;
  return html`
    ${block.title && html`<h2>${block.title}</h2>`}
    ${block.situation && html`<p class="sl-situation">${block.situation}</p>`}
    <table class="sl-table" ref=${element}>
      <thead><tr>${[block.corner, ...block.heads].map((head) => html`<th
        scope="col">${head}</th>`)}</tr></thead>
      <tbody>
        ${block.rows.map(
          (row) => html`<tr>
          <th scope="row">${row.name}${row.remark && html` <small>(${row.remark})</small>`}</th>
          ${row.cells.map(cell)}
        </tr>`,
        )}
      </tbody>
    </table>`;
}

export function Blocks({ blocks }) {
  const kinds = { table: Table, plot: Plot };
  return html`<div class="sl-blocks">
    ${blocks.map(
      (block) => html`<div class=${block.kind === "plot" ? null : "sl-whole"}>
      ${block.kind && html`<${kinds[block.kind]} block=${block} />`}
      <${Notes} notes=${block.notes} />
    </div>`,
    )}
  </div>`;
}

/** A `proposal` is tried without being made. */
export function View({ view, place, proposal }) {
  const session = useSession();
  const [slot] = useState(() => Math.random().toString(36));
  const [answer, setAnswer] = useState({});
  const question = JSON.stringify([session.page.stamp, view, proposal]);
  useEffect(() => {
    let isWanted = !session.page.problem && !session.silence;
    const details = { view, proposal, slot };
    async function show(stage) {
      if (!isWanted) return;
      const { result, problem, isSilence } = await session.ask("view", { ...details, ...stage });
      if (!isWanted || isSilence || result?.isCancelled) return;
      setAnswer({ ...result, problem, question });
      if (result?.next) show(result.next);
    }
    // A plot waits for the table's first answer, which it would otherwise slow down.
    if (view === "Figures") session.firstAnswer = show();
    else Promise.resolve(session.firstAnswer).then(() => show());
    return () => (isWanted = false);
  }, [question, session.silence]);
  useEffect(() => () => session.ask("drop", { slot }), []);

  const trials = answer.trials?.toLocaleString("en");
  const method = answer.next
    ? `A first answer, from ${trials} trials. Sharpening…`
    : answer.trials
      ? `Figures with ± are sampled, from ${trials} trials, and show their 95% intervals.`
      : "Exact figures.";
  return html`<section class="sl-view sl-${place}">
    <${Dated} doubt=${session.doubt ?? (answer.question !== question && "working…")}>
      <${Problem} words=${answer.problem} />
      ${answer.blocks && html`<${Blocks} blocks=${answer.blocks} />`}
      ${answer.trials !== undefined && html`<p class="sl-note sl-method">${method}</p>`}
    <//>
  </section>`;
}
