// Loading a sheet, saying how to read it, and unloading it.
import { html, useId, useRef, useState } from "./vendor/libraries.js";
import { Notes, Problem } from "./parts.js";
import { useSession } from "./session.js";

const KINDS = ".csv,.tsv,.txt,.xlsx,.ods,.json,.md";

const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.replace(/^.*?(,|$)/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

export function Sheets({ table, grid }) {
  const session = useSession();
  const chooser = useRef();
  // The sheet whose reading is being settled. It has `content` if it has not been loaded yet.
  const [open, setOpen] = useState(null);

  async function load(sheet) {
    const { name, content, title, headers } = sheet;
    const { result, problem } = await session.command("loadSheet", { table, name, content, title, headers });
    setOpen(problem ? { ...sheet, problem } : null);
    session.tell(result?.news);
  }
  async function chosen({ target }) {
    const [file] = target.files;
    const { title = "", headers = {} } = grid.sheets.find((sheet) => sheet.name === file.name) ?? {};
    const refuse = (words) => session.tell(`${file.name} ${words}.`, true);
    if (file.size > grid.mostBytes)
      refuse(`is over ${grid.mostBytes / 1e6} MB; save the one table on its own`);
    else {
      await base64(file).then(
        (content) => load({ name: file.name, content, title, headers }),
        () => refuse("cannot be read; close any program that has it open, and try again"),
      );
    }
    target.value = ""; // or the same file could not be chosen again
  }
  const listed = (sheet) => html`<span class="sl-sheet">
    ${sheet.name}${sheet.title && ` (${sheet.title})`}
    ${
      sheet.isLoaded
        ? html`<button aria-label="Columns of ${sheet.name}" onClick=${() => setOpen(sheet)}>Columns…</button>
          <button aria-label="Unload ${sheet.name}"
            onClick=${() => session.act("unloadSheet", { name: sheet.name })}>Unload</button>`
        : html` <small>named in your files</small>`
    }
  </span>`;
  return html`
    <div class="sl-line">
      <button onClick=${() => chooser.current.click()}>Load a sheet</button>
      <input type="file" hidden accept=${KINDS} ref=${chooser} onChange=${chosen} />
      ${grid.sheets.map(listed)}
    </div>
    <${Notes} notes=${grid.sheets.filter((sheet) => sheet.note).map((sheet) => `${sheet.name}: ${sheet.note}`)} />
    ${open && html`<${Reading} key=${open.name} sheet=${open} columns=${grid.columns} load=${load}
      close=${() => setOpen(null)} />`}`;
}

function Reading({ sheet, columns, load, close }) {
  const id = useId();
  const [title, setTitle] = useState(sheet.title);
  const [pairs, setPairs] = useState(Object.entries(sheet.headers));
  const meanings = [
    ["", "nothing: leave it out"],
    ["name", "Name"],
    ...columns.map(({ key, label }) => [key, label]),
  ];
  function submit(event) {
    event.preventDefault();
    load({
      ...sheet,
      title: title.trim(),
      headers: Object.fromEntries(pairs.filter(([header]) => header.trim())),
    });
  }
  const pair = ([header, key], at) => html`<div class="sl-line">
    <label>The column headed <input value=${header}
      onInput=${({ target }) => setPairs(pairs.with(at, [target.value, key]))} /></label>
    <label for="${id}-${at}">means</label>
    <select id="${id}-${at}" value=${key}
      onChange=${({ target }) => setPairs(pairs.with(at, [header, target.value]))}>
      ${meanings.map(([value, words]) => html`<option value=${value}>${words}</option>`)}
    </select>
  </div>`;
  return html`<form class="sl-card" aria-label="How to read ${sheet.name}" onSubmit=${submit}>
    <h3>How to read ${sheet.name}</h3>
    <${Problem} words=${sheet.problem} />
    <div class="sl-line">
      <label>Worksheet <input value=${title} placeholder="if it has several"
        onInput=${({ target }) => setTitle(target.value)} /></label>
    </div>
    ${pairs.map(pair)}
    <div class="sl-line">
      <button type="button" onClick=${() => setPairs([...pairs, ["", ""]])}>Say what a column means</button>
      <button class="sl-primary">Load it</button>
      <button type="button" onClick=${close}>Cancel</button>
    </div>
  </form>`;
}
