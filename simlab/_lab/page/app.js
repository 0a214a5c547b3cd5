// The whole page: its heading, its notices, and the screen that is chosen.
import { html, render, useLayoutEffect, useReducer } from "./vendor/libraries.js";
import { Explore } from "./explore.js";
import { Games } from "./games.js";
import { Tables } from "./grid.js";
import { Tabs } from "./parts.js";
import { Rules } from "./rules.js";
import { Session, SessionContext, useRemembered, useSession } from "./session.js";
import { Tool } from "./tool.js";

/** `send` carries a message to simlab, and `memory` outlasts a reload. Returns what takes the page down. */
export function mount(element, send, memory) {
  const session = new Session(send, memory);
  function leaving(event) {
    const files = [...session.files.values()];
    if (files.some((file) => file.isEdited) || (session.silence && session.drafts.size))
      event.preventDefault();
    session.sendAll();
  }
  addEventListener("beforeunload", leaving);
  element.replaceChildren();
  render(html`<${App} session=${session} />`, element);
  session.start();
  return () => {
    render(null, element);
    clearInterval(session.timer);
    removeEventListener("beforeunload", leaving);
  };
}

function App({ session }) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => void (session.changed = () => redraw()), []);
  const { notice, silence, page } = session;
  function onKeyDown(event) {
    const isText = event.target.closest("input:not([type=checkbox]), .cm-editor");
    if (!page || isText || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    session.act(event.shiftKey ? "redo" : "undo");
  }
  // The last attribute keeps JupyterLab's own keys out of the page.
  return html`<${SessionContext.Provider} value=${{ session }}>
    <div class="sl-workbench" onKeyDown=${onKeyDown} data-lm-suppress-shortcuts>
      ${silence && html`<p class="sl-banner sl-alarm sl-silence"
        role="alert">${silence} What was saved is safe.</p>`}
      ${session.isOpening ? html`<p>Opening…</p>` : html`<${Page} key=${session.project} />`}
      <div class="sl-notice" role="status">
        ${
          notice &&
          html`<p class="sl-banner ${notice.isProblem ? "sl-alarm" : ""}">
          <span>${notice.words}</span> <button aria-label="Dismiss"
            onClick=${() => session.tell(null)}>×</button>
        </p>`
        }
      </div>
    </div>
  <//>`;
}

function Page() {
  const session = useSession();
  const { page, game } = session;
  const [wanted, setScreen] = useRemembered(`screen of ${session.project}`, "Figures");
  const choose = (name) => (session.tell(null), setScreen(name));
  const tools = Object.fromEntries(
    Object.entries(game?.tools ?? {}).map(([name, { title }]) => [title, name]),
  );
  const tables = Object.keys(game?.tables ?? {}).length ? ["Tables"] : [];
  const names = [
    ...(game ? ["Figures", ...tables] : []),
    ...(page ? ["Rules"] : []),
    ...Object.keys(tools),
    "Games",
  ];
  const screen = names.includes(wanted) ? wanted : names[0];
  const title = (name) => (session.running.includes(tools[name]) ? `${name} …` : name);
  const Screen = { Figures: Explore, Tables, Rules, Games }[screen] ?? Tool;
  return html`
    <header>
      <div>
        <h1>${game?.name ?? "simlab workbench"}</h1>
        ${game && html`<p>${[game.about, game.title && `${page.study}: ${game.title}`].filter(Boolean).join(" · ")}</p>`}
      </div>
      ${page && html`<${Actions} />`}
    </header>
    ${page && html`<${Tabs} label="Screens" names=${names} current=${screen} choose=${choose}
      title=${title} />`}
    ${page?.trouble && html`<p class="sl-banner sl-alarm" role="alert">${page.trouble}</p>`}
    ${
      page?.problem &&
      screen !== "Rules" &&
      html`<p class="sl-banner sl-alarm" role="alert">
      ${page.problem} <button onClick=${() => choose("Rules")}>Mend it under Rules</button>
    </p>`
    }
    ${game?.baseline && screen !== "Games" && html`<p class="sl-banner sl-pinned">${game.baseline}</p>`}
    <main><${Screen} key=${screen} name=${tools[screen]} done=${() => choose("Figures")} /></main>`;
}

function Actions() {
  const session = useSession();
  const { game, page } = session;
  // Not `disabled`, which would drop the keyboard's focus at the end of the history.
  const travel = (
    way,
    words,
  ) => html`<button aria-disabled=${!page.history[way]} onClick=${() => session.act(way)}
    title=${page.history[way] && `${words}: ${page.history[way]}`}>${words}</button>`;
  return html`<div class="sl-line">
    ${travel("undo", "Undo")} ${travel("redo", "Redo")}
    ${
      game &&
      html`
      <button class="sl-primary"
        onClick=${() => session.act("pin")}>${game.baseline ? "Pin again" : "Pin as baseline"}</button>
      ${game.baseline && html`<button onClick=${() => session.act("unpin")}>Unpin</button>`}
      <button onClick=${() => session.download("study")}>Download study</button>`
    }
  </div>`;
}
