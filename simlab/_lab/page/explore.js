// The first screen: controls, the table of figures, and its plots.
import { html, useState } from "./vendor/libraries.js";
import { Fields, Labelled } from "./fields.js";
import { View } from "./figures.js";
import { Notes, Tabs } from "./parts.js";
import { useRemembered, useSession } from "./session.js";

export function AnalysisMenu() {
  const session = useSession();
  const { analysis, analyses } = session.game;
  const [wanted, setWanted] = useState();
  async function commit(name) {
    setWanted(name);
    await session.act("ask", { analysis: name });
    setWanted((last) => (last === name ? undefined : last));
  }
  const about = Object.entries(analyses)
    .map(([name, words]) => `${name}: ${words}`)
    .join("\n");
  const field = { key: "analysis", label: "Analysis", kind: "menu", options: Object.keys(analyses), about };
  return html`<${Labelled} field=${field} value=${wanted ?? analysis} commit=${commit} />`;
}

/** Changes are worked out when their turn comes, so that quick clicks all count. */
export function compare(session, added, removed) {
  const names = () =>
    [...new Set([...session.game.weapons.value, ...added])].filter((name) => !removed.includes(name));
  return session.act("compare", () => ({ names: names() }));
}

function Weapons({ field }) {
  const session = useSession();
  const without = (these, those) => these.filter((name) => !those.includes(name));
  const commit = (names) => compare(session, without(names, field.value), without(field.value, names));
  return html`<${Labelled} field=${{ ...field, kind: "some" }} value=${field.value} commit=${commit} />`;
}

function Fold({ title, fields }) {
  const changed = fields.filter((field) => field.isChanged).length;
  const [isOpen, setOpen] = useState(changed > 0);
  return html`<details class="sl-fold" open=${isOpen} onToggle=${(event) => setOpen(event.target.open)}>
    <summary>${title}${changed > 0 && html` <small>${changed} changed</small>`}</summary>
    ${isOpen && html`<${Fields} fields=${fields} />`}
  </details>`;
}

export function Explore() {
  const { game, page } = useSession();
  const [wanted, setTab] = useRemembered("tab");
  const tab = game.tabs.includes(wanted) ? wanted : game.tabs[0];
  const group = ({ title, fields }) =>
    title
      ? html`<${Fold} key=${title} title=${title} fields=${fields} />`
      : html`<${Fields} key="" fields=${fields} />`;
  return html`<div class="sl-explore">
    <${View} view="Figures" place="figures" />
    <fieldset class="sl-controls" aria-label="Controls" disabled=${Boolean(page.problem)}>
      <${AnalysisMenu} />
      ${game.weapons && html`<${Weapons} field=${game.weapons} />`}
      ${game.groups.map(group)}
      <${Notes} notes=${game.remarks} />
    </fieldset>
    ${
      tab &&
      html`<div class="sl-more">
      <${Tabs} label="Plots" names=${game.tabs} current=${tab} choose=${setTab} />
      <${Fields} fields=${game.tabFields[tab] ?? []} />
      <${View} key=${tab} view=${tab} place="tab" />
    </div>`
    }
  </div>`;
}
