// A key of the study as a labelled control, and a squad as rows of pickers.
import { html, useId } from "./vendor/libraries.js";
import { Input } from "./inputs.js";
import { Problem } from "./parts.js";
import { useSession } from "./session.js";

export const meaning = (field) => [field.about, `(${field.key})`].filter(Boolean).join(" ");

/** Its meaning shows on hover, and under it while it has the keyboard's focus. */
export function Labelled({ field, problem, children, ...input }) {
  const id = useId();
  return html`<div class="sl-field" title=${meaning(field)}>
    <label for=${id}>${field.label}</label>
    <${Input} field=${field} id=${id} aria-invalid=${Boolean(problem)}
      aria-describedby="${id}-about ${id}-problem"
      ...${input} />
    ${children}
    ${field.about && html`<p class="sl-about" id="${id}-about">${field.about}</p>`}
    <${Problem} id="${id}-problem" words=${problem} />
  </div>`;
}

export function PutBack({ field, name = field.label }) {
  const session = useSession();
  const isShown = field.isChanged || session.drafts.get(field.key)?.problem;
  function reset(event) {
    event.target.parentNode.querySelector("input, select")?.focus();
    session.reset(field);
  }
  return (
    isShown &&
    html`<button class="sl-back" title="Put it back" aria-label="Put ${name} back"
      onClick=${reset}>↺</button>`
  );
}

export function Field({ field }) {
  const session = useSession();
  if (field.kind === "squad") return html`<${Squad} field=${field} />`;
  const commit = (typed, isTyping) => session.set(field, typed, isTyping);
  const pick = (value) =>
    html`<button aria-pressed=${value === field.value} onClick=${() => commit(value)}>${value}</button>`;
  return html`<${Labelled} field=${field} value=${session.valueOf(field)} commit=${commit}
    problem=${session.drafts.get(field.key)?.problem}>
    <${PutBack} field=${field} />
    ${field.picks?.length > 0 && html`<span class="sl-picks">${field.picks.map(pick)}</span>`}
  <//>`;
}

export const Fields = ({ fields }) =>
  fields.map((field) => html`<${Field} key=${field.key} field=${field} />`);

function Squad({ field }) {
  const session = useSession();
  const groups = session.valueOf(field);
  const change = (edit, isTyping) => session.set(field, edit(session.valueOf(field)), isTyping);

  function Member(group, at, member) {
    const commit = (typed, isTyping) =>
      change((all) => all.with(at, { ...all[at], [member.key]: typed }), isTyping);
    // A stat that is left out comes from the profile or the game, so even a flag may be unset.
    const yesOrNo = { kind: "menu", options: ["true", "false"] };
    const own = { ...member, isOptional: true, ...(member.kind === "flag" && yesOrNo) };
    const value = group[member.key] ?? (member.key === "count" ? "1" : "");
    return html`<${Labelled} key=${member.key} field=${own}
      value=${member.kind === "flag" ? `${value}` : value}
      commit=${commit} />`;
  }
  function Group(group, at) {
    const [main, others] = [true, false].map((isMain) =>
      field.members.filter((each) => each.isMain === isMain),
    );
    const set = others.filter((member) => member.key in group).map((member) => member.label.toLowerCase());
    return html`<div class="sl-group" role="group" aria-label="${field.label} group ${at + 1}">
      ${main.map((member) => Member(group, at, member))}
      <details>
        <summary>${group.name ?? "Stats"}${set.length > 0 &&
          html` <small>${set.join(", ")}</small>`}</summary>
        ${others.map((member) => Member(group, at, member))}
      </details>
      ${groups.length > 1 && html`<button
        onClick=${() => change((all) => all.toSpliced(at, 1))}>Remove group</button>`}
    </div>`;
  }
  return html`<fieldset class="sl-squad">
    <legend title=${meaning(field)}>${field.label}</legend>
    ${groups.map(Group)}
    <button onClick=${() => change((all) => [...all, { count: "1" }])}>Add a group</button>
    <${PutBack} field=${field} />
    <${Problem} words=${session.drafts.get(field.key)?.problem} />
  </fieldset>`;
}
