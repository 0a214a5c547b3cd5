// The project's files in an editor, with a replay and the figures beside it.
import { html, useEffect, useRef, useState } from "./vendor/libraries.js";
import { Code } from "./code.js";
import { AnalysisMenu } from "./explore.js";
import { View } from "./figures.js";
import { OpenFile } from "./open_file.js";
import { Dated, Problem, Tabs } from "./parts.js";
import { useAnswer, useRemembered, useSession } from "./session.js";

export function Rules() {
  const { game, page, files } = useSession();
  const [wanted, setName] = useRemembered("file");
  const unsaved = [...files.values()]
    .filter((file) => file.isEdited)
    .map(({ name }) => ({ name, isLocked: false }));
  const entries = new Map([...unsaved, ...page.files].map((entry) => [entry.name, entry]));
  const names = [...new Set([...page.files.map(({ name }) => name), ...entries.keys()])];
  const entry = entries.get(wanted) ?? page.files[0];
  const title = (name) => (entries.get(name).isLocked ? `${name.split(/[\\/]/).at(-1)} (read only)` : name);
  const isPython = game && !page.files.some((file) => file.isGame);
  return html`<div class="sl-rules">
    <div>
      <${Tabs} label="Files" names=${names} current=${entry?.name} choose=${setName} title=${title} />
      ${isPython && html`<p class="sl-note">
        The rules of ${game.name} are written in Python, so only its numbers and tables can be changed here.
      </p>`}
      ${entry && html`<${Editor} key=${entry.name} entry=${entry} canCopy=${entry === page.files[0]} />`}
    </div>
    ${game && html`<div class="sl-beside"><${Replay} /><${View} view="Figures" place="figures" /></div>`}
  </div>`;
}

function Editor({ entry: { name, isLocked }, canCopy }) {
  const session = useSession();
  const goTo = useRef();
  if (!session.files.has(name)) session.files.set(name, new OpenFile(session, name));
  const file = session.files.get(name);
  useEffect(() => void (session.silence || file.read()), [session.page.stamp, session.silence]);
  const mistake = ({ line, message }) => html`<p class="sl-problem" role="alert">
    ${line && html`<button onClick=${() => goTo.current(line)}>Go to line ${line}</button>`} ${message}
  </p>`;
  return html`
    ${
      isLocked &&
      html`<p class="sl-banner">
      This file is outside the project, so the workbench leaves it alone.
      ${canCopy && html` <button onClick=${() => session.act("copyGame")}>Edit a copy</button>`}
    </p>`
    }
    ${
      file.isInConflict &&
      html`<p class="sl-banner sl-alarm" role="alert">
      ${name} was changed elsewhere while you typed, so your typing is not saved.
      <button onClick=${() => file.takeTheirs()}>Take that version</button>
      <button onClick=${() => file.keepMine()}>Keep mine</button>
    </p>`
    }
    <${Problem} words=${file.problem} />
    ${
      file.text !== null &&
      html`<${Code} label=${name} text=${file.text} mistakes=${file.mistakes} isLocked=${isLocked}
      typed=${(text) => file.typed(text)} handle=${goTo} />`
    }
    <div class="sl-mistakes">${file.mistakes.map(mistake)}</div>
    <p class="sl-note">
      ${!isLocked && (file.isEdited ? "Not saved yet. " : "Saved. ")}Tab indents; Esc and then Tab leaves the editor.
    </p>`;
}

function Replay() {
  const session = useSession();
  const [seed, setSeed] = useState(1);
  const { result, problem, isCurrent } = useAnswer("replay", { seed });
  return html`<section class="sl-replay" aria-label="Replay">
    <fieldset class="sl-line" disabled=${Boolean(session.page.problem)}>
      <${AnalysisMenu} />
      <button onClick=${() => setSeed(seed + 1)}>Roll again</button>
    </fieldset>
    <${Dated} doubt=${session.doubt ?? (!isCurrent && "working…")}>
      ${problem ? html`<${Problem} words=${problem} />` : html`<pre tabindex="0">${result}</pre>`}
    <//>
  </section>`;
}
