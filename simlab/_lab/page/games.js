// Choosing what to work on: a project, one of its studies, or a game to start from.
import { html, useEffect } from "./vendor/libraries.js";
import { NameForm, Picker } from "./parts.js";
import { useSession } from "./session.js";

export function Games({ done }) {
  const session = useSession();
  const { home, page } = session;
  useEffect(() => void session.loadHome(true), []);
  const open = (id) => session.open(id).then(() => session.project === id && done());
  async function start({ kind, name }) {
    const { result, problem } = await session.ask("start", { kind, name });
    session.tell(problem, true);
    if (result) open(result);
  }
  async function save(typed) {
    const { result, problem } = await session.command("saveStudy", { typed });
    session.tell(result?.news);
    return problem;
  }
  const kept = ({ id, name }) =>
    html`<button aria-current=${id === session.project} onClick=${() => open(id)}>${name}</button>`;
  const offer = (game) =>
    html`<button onClick=${() => start(game)}><b>${game.name}</b> <span>${game.about}</span></button>`;
  const others = page?.studies.filter((name) => name !== page.study) ?? [];
  return html`<section class="sl-games">
    ${
      page &&
      html`<h2>This project</h2>
      <p>It is saved as you go, in <code>${page.folder}</code>.
        ${page.source && html` It was started from <code>${page.source}</code>, which is never changed.`}</p>
      ${
        others.length > 0 &&
        html`<div class="sl-line">
        <span>The open study is ${page.study}.</span>
        <${Picker} label="Another study" verb="Open" options=${others}
          choose=${async (name) => (await session.act("openStudy", { name })) && done()} />
      </div>`
      }
      <${NameForm} label="Save the figures on show as a study named" verb="Save" confirm=${save} />
      <div class="sl-line"><button
        onClick=${() => session.download("project")}>Download project</button></div>`
    }
    ${home.kept.length > (page ? 1 : 0) && html`<h2>Your work</h2><div
      class="sl-line">${home.kept.map(kept)}</div>`}
    <h2>Start from a game</h2>
    <p>You get a copy of your own, which is kept in <code>${home.place}</code>.</p>
    <div class="sl-offers">${home.games.map(offer)}</div>
  </section>`;
}
