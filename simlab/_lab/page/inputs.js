// An input for each kind of field. Each shows `value`, and hands a new one to `commit`.
import { html, useEffect, useRef, useState } from "./vendor/libraries.js";
import { Picker } from "./parts.js";
import { useSession } from "./session.js";

const PAUSE = 600;

/** What is typed is sent after a pause, on Enter, on leaving the box, and before any other command. */
function Typed({ field, value, commit, ...attributes }) {
  const session = useSession();
  const [typed, setTyped] = useState(null);
  const box = useRef({}).current;
  box.commit = commit;
  box.send ??= (isTyping = false) => {
    const text = box.text;
    clearTimeout(box.timer);
    session.unsent.delete(box.send);
    box.text = null;
    if (text != null) box.sent = box.commit(text, isTyping);
    return box.sent;
  };
  useEffect(() => () => box.send(), []);
  function type(text) {
    setTyped((box.text = text));
    session.unsent.add(box.send);
    session.changed();
    clearTimeout(box.timer);
    if (text.trim()) box.timer = setTimeout(box.send, PAUSE, true);
  }
  async function finish() {
    await box.send();
    if (box.text == null) setTyped(null);
  }
  function onKeyDown(event) {
    const step = field.kind === "number" && !event.altKey && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (step && !Number.isNaN(Number(event.target.value))) {
      event.preventDefault();
      type(String(Number(event.target.value) + step));
      box.send(true);
    } else if (event.key === "Enter") finish();
  }
  return html`<input autocomplete="off" autocapitalize="off" spellcheck=${false} placeholder="default"
    ...${attributes}
    value=${typed ?? value} onInput=${(event) => type(event.target.value)} onBlur=${finish}
      onKeyDown=${onKeyDown} />`;
}

function Menu({ field, value, commit, ...attributes }) {
  // A value that is not on offer, such as a tactic written in Python, is still shown.
  const options = new Set([...(field.isOptional ? [""] : []), ...field.options, value]);
  return html`<select ...${attributes} value=${value} onChange=${(event) => commit(event.target.value)}>
    ${[...options].map((option) => html`<option value=${option}>${option || "default"}</option>`)}
  </select>`;
}

function Flag({ field, value, commit, ...attributes }) {
  return html`<input type="checkbox" ...${attributes} checked=${Boolean(value)}
    onChange=${(event) => commit(event.target.checked)} />`;
}

function Some({ field, value, commit, id, "aria-label": label }) {
  const chosen = value || [];
  function remove(event, name) {
    event.target.closest(".sl-some").querySelector("select").focus();
    commit(chosen.filter((other) => other !== name));
  }
  const chip = (name) => html`<button type="button" class="sl-chip" key=${name} aria-label="Remove ${name}"
    onClick=${(event) => remove(event, name)}>${name}</button>`;
  return html`<span class="sl-some">
    <${Picker} id=${id} label=${label} verb="Add"
      options=${field.options.filter((name) => !chosen.includes(name))}
      choose=${(name) => commit([...chosen, name])} />
    ${chosen.map(chip)}
  </span>`;
}

const INPUTS = { text: Typed, number: Typed, menu: Menu, flag: Flag, some: Some };

export const Input = (props) => html`<${INPUTS[props.field.kind]} ...${props} />`;
