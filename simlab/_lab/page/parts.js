// Small pieces that every screen uses.
import { html, useId, useState } from "./vendor/libraries.js";

export const Problem = ({ words, id }) =>
  words && html`<p class="sl-problem" role="alert" id=${id}>${words}</p>`;

export const Notes = ({ notes }) => (notes ?? []).map((note) => html`<p class="sl-note">${note}</p>`);

export function Tabs({ label, names, current, choose, title = (name) => name }) {
  const tab = (name) =>
    html`<button aria-current=${name === current} onClick=${() => choose(name)}>${title(name)}</button>`;
  return html`<nav class="sl-tabs" aria-label=${label}>${names.map(tab)}</nav>`;
}

/** Figures that may be out of date: greyed, with the reason. */
export function Dated({ doubt, children }) {
  return html`<div class="sl-dated" aria-busy=${Boolean(doubt)}>
    ${doubt && html`<p class="sl-doubt">Out of date: ${doubt}</p>`}
    <div>${children}</div>
  </div>`;
}

/** Nothing happens until the name is confirmed. `confirm` resolves to a refusal, if there is one. */
export function NameForm({ label, verb, first = "", confirm }) {
  const id = useId();
  const [name, setName] = useState(first);
  const [problem, setProblem] = useState();
  async function submit(event) {
    event.preventDefault();
    const refusal = await confirm(name);
    setProblem(refusal);
    if (!refusal) setName(first);
  }
  return html`<form class="sl-line" onSubmit=${submit}>
    <label for=${id}>${label}</label>
    <input id=${id} value=${name} required onInput=${(event) => setName(event.target.value)} />
    <button>${verb}</button>
    <${Problem} words=${problem} />
  </form>`;
}

/** A menu that arrow keys can move through without choosing. Its button, or Enter, chooses. */
export function Picker({ id, label, verb, options, choose }) {
  const [wanted, setWanted] = useState();
  const name = options.includes(wanted) ? wanted : options[0];
  const onKeyDown = (event) => event.key === "Enter" && (event.preventDefault(), choose(name));
  return html`<span class="sl-picker">
    <select id=${id} aria-label=${label} value=${name} disabled=${!options.length} onKeyDown=${onKeyDown}
      onChange=${(event) => setWanted(event.target.value)}>
      ${options.map((option) => html`<option value=${option}>${option}</option>`)}
    </select>
    <button type="button" disabled=${!options.length} onClick=${() => choose(name)}>${verb}</button>
  </span>`;
}
