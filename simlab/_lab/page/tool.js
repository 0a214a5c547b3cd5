// One of the slow tools: its options, its progress, and what it found or wrote.
import { html, useEffect, useState } from "./vendor/libraries.js";
import { Fields, Labelled } from "./fields.js";
import { Blocks, View } from "./figures.js";
import { Dated, Notes, Problem } from "./parts.js";
import { useSession } from "./session.js";

const ASK_EVERY = 300;

export function Tool({ name }) {
  const session = useSession();
  const tool = session.game.tools[name];
  const [job, setJob] = useState({});
  const [refusal, setRefusal] = useState();
  const options = (session.toolOptions[name] ??= {});

  async function update(action, details) {
    const { result, problem } = await session.ask(action, { tool: name, ...details });
    if (result) setJob(result);
    if (action === "run") setRefusal(problem);
  }
  useEffect(() => {
    update("job");
    const timer = job.isRunning && setInterval(update, ASK_EVERY, "job");
    return () => clearInterval(timer);
  }, [session.page.stamp, job.isRunning]);
  async function runOrCancel() {
    await session.settled();
    await (job.isRunning ? update("cancel") : update("run", { options }));
  }
  const option = (
    field,
  ) => html`<${Labelled} key=${field.key} field=${field} value=${options[field.key] ?? field.value}
    commit=${(typed) => ((options[field.key] = typed), session.changed())} />`;
  const doubt =
    (job.isRunning && "a new run is under way") || (job.isStale && "the game has changed since this ran");
  return html`<section class="sl-tool">
    <h2>${tool.title}</h2>
    <p>${tool.about}</p>
    <div class="sl-columns">${tool.options.map(option)}<${Fields} fields=${tool.fields} /></div>
    <div class="sl-line">
      <button class="sl-primary" onClick=${runOrCancel}>${job.isRunning ? "Cancel" : "Run"}</button>
      ${
        job.isRunning &&
        html`<progress key=${job.percent === undefined} aria-label="Progress" max="100"
        ...${job.percent === undefined ? {} : { value: job.percent }} />`
      }
      <span role="status">
        ${job.isRunning &&
          [job.doing ?? "Working", job.doing && `${job.percent}%`, job.left].filter(Boolean).join(", ")}
        ${job.isCancelled && "Cancelled."}
      </span>
    </div>
    <${Problem} words=${refusal ?? job.problem} />
    ${job.result && html`<${Dated} doubt=${doubt}><${Outcome} result=${job.result} isStale=${job.isStale} /><//>`}
  </section>`;
}

function Outcome({ result, isStale }) {
  const session = useSession();
  const finding = ({ lead, text, fix }) =>
    html`<li><b>${lead}</b> ${text} ${fix && html`<p><i>Fix:</i> ${fix}</p>`}</li>`;
  const file = (path) => html`<button onClick=${() => session.download(path)}>Download ${path}</button>`;
  return html`<div class="sl-outcome">
    ${result.situation && html`<p class="sl-situation">${result.situation}</p>`}
    ${result.said?.map((sentence) => html`<p class="sl-situation">${sentence}</p>`)}
    ${!isStale && result.proposals?.map((proposal) => html`<${Proposal} ...${proposal} />`)}
    ${result.findings && html`<ol>${result.findings.map(finding)}</ol>`}
    ${result.blocks && html`<${Blocks} blocks=${result.blocks} />`}
    ${
      result.files &&
      html`<div class="sl-line">${result.files.map(file)}</div>
      <p class="sl-note">It is also in ${session.page.folder}.</p>`
    }
    <${Notes} notes=${result.notes} />
  </div>`;
}

function Proposal({ title, changes }) {
  const session = useSession();
  const { game } = session;
  const [isOpen, setOpen] = useState(false);
  async function apply() {
    if (await session.act("apply", { changes })) session.tell("Applied. Undo takes it back.");
  }
  const words = Object.entries(changes).map(([key, value]) => `${key} = ${value}`);
  const tab = game.tabs.find((name) => !name.endsWith("ladder"));
  const preview = html`
    <details open=${words.length < 10}>
      <summary>What it sets</summary>
      <p class="sl-note">${words.join(", ")}</p>
    </details>
    <p>Against ${game.baseline ? "the baseline" : "the game as it stands"}:</p>
    <${View} view="Figures" place="preview" proposal=${changes} />
    ${tab && html`<${View} view=${tab} place="preview-plot" proposal=${changes} />`}`;
  return html`<div class="sl-card">
    <div class="sl-line">
      <b>${title}</b>
      <button aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>Preview</button>
      <button class="sl-primary" onClick=${apply}>Apply</button>
    </div>
    ${isOpen && preview}
  </div>`;
}
