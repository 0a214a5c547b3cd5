// The page's side of the conversation: what is open, what is typed but not saved, and whether anyone answers.
import { createContext, useContext, useEffect, useState } from "./vendor/libraries.js";

const LOOK_EVERY = 1000;

export const SessionContext = createContext();
export const useSession = () => useContext(SessionContext).session;

export class Session {
  isOpening = true;
  home = null;
  project = null;
  page = null;
  /** The page's last sound game, which stays on show while a file has a mistake. */
  game = null;
  running = [];
  notice = null;
  silence = null;
  /** For each key, what was typed and is on its way or was refused: { typed, problem }. */
  drafts = new Map();
  /** A function for each box with typing that has not been sent, which sends it. */
  unsent = new Set();
  /** The editor's files, by name. */
  files = new Map();
  toolOptions = {};
  firstAnswer = null;
  #pending = new Set();
  #queue = Promise.resolve();
  #commands = 0;

  constructor(send, memory) {
    this.send = send;
    this.memory = memory;
    this.changed = () => {};
  }

  /** Why the figures on show may not be those of the page, if there is a reason. */
  get doubt() {
    if (this.silence) return "simlab is not answering";
    if (this.page?.problem) return "a file has a mistake";
    if (this.#pending.size || this.unsent.size) return "working…";
    if ([...this.files.values()].some((file) => file.isEdited)) return "a file is not saved";
    return this.drafts.size ? "a value was refused" : null;
  }

  recall(name) {
    return this.memory?.getItem(`${this.home.visit} ${name}`);
  }

  remember(name, value) {
    this.memory?.setItem(`${this.home.visit} ${name}`, value);
  }

  async start() {
    await this.loadHome();
    if (this.home) await this.open(this.recall("project") ?? this.home.first);
    this.timer = setInterval(() => document.hidden || this.#pending.size || this.look(), LOOK_EVERY);
  }

  async loadHome(offers = false) {
    const { result, problem } = await this.ask("home", { offers });
    this.home = result ?? this.home;
    this.tell(problem, true);
  }

  async open(project) {
    await this.settled();
    const unsaved = [...this.files.values()].find((file) => file.isEdited);
    if (unsaved) return this.tell(`${unsaved.name} is not saved yet. Settle that under Rules first.`, true);
    const { result, problem } = project ? await this.ask("look", { project }) : {};
    if (result) {
      Object.assign(this, { project, game: null, drafts: new Map(), files: new Map(), toolOptions: {} });
      this.remember("project", project);
      this.#show(result);
    }
    this.isOpening = false;
    this.tell(problem, true);
  }

  /** Resolves to { result } or { problem }. */
  async ask(action, details) {
    const before = this.silence;
    try {
      const reply = await this.send({ do: action, project: this.project, ...details });
      this.silence = null;
      return reply;
    } catch (error) {
      this.silence = error.message;
      return { problem: "This was not done, as simlab is not answering.", isSilence: true };
    } finally {
      if (before !== this.silence) this.changed();
    }
  }

  /** Picks up what another program or another tab has changed. */
  async look() {
    if (!this.project) return;
    const [project, commands] = [this.project, this.#commands];
    const { result, problem, isSilence } = await this.ask("look", { stamp: this.page?.stamp });
    if (project !== this.project || commands !== this.#commands) return;
    if (result) this.#show(result);
    else if (!isSilence) this.tell(problem, true);
  }

  /** Commands run in order, after any typing. `details` may be a function, called in its turn. */
  command(action, details) {
    this.flush();
    const run = async () => {
      const reply = await this.ask(action, typeof details === "function" ? details() : details);
      this.#commands += 1;
      this.#pending.delete(start);
      if (reply.result) this.#show(reply.result);
      this.changed();
      return reply;
    };
    let started;
    const start = () => (started ??= run());
    this.#pending.add(start);
    this.notice = null;
    this.changed();
    return (this.#queue = this.#pending.size === 1 ? start() : this.#queue.then(start));
  }

  /** As the page closes, nothing can wait for its turn. */
  sendAll() {
    this.flush();
    for (const start of this.#pending) start();
  }

  /** A command whose news or refusal goes in the page's notice. Resolves to whether it was done. */
  async act(action, details) {
    const { result, problem } = await this.command(action, details);
    if (result && ["ask", "openStudy", "undo", "redo"].includes(action)) this.drafts.clear();
    this.tell(problem ?? result.news, Boolean(problem));
    return !problem;
  }

  /** A refused value stays in its box. It is tried again with each later one, which may put a clash right. */
  async set(field, typed, isTyping = false) {
    const draft = { typed };
    this.drafts.set(field.key, draft);
    const attempt = async (drafts) => {
      const typed = Object.fromEntries(drafts.map(([key, own]) => [key, own.typed]));
      const { problem } = await this.command("set", { typed, analysis: field.analysis, isTyping });
      for (const [key, own] of problem ? [] : drafts)
        if (this.drafts.get(key) === own) this.drafts.delete(key);
      return problem;
    };
    const alone = await attempt([[field.key, draft]]);
    const waiting = [...this.drafts];
    const together = waiting.some(([key]) => key !== field.key) ? await attempt(waiting) : alone;
    if (alone && together) draft.problem = alone.replace(`${field.key}: `, "");
    this.changed();
  }

  reset(field) {
    this.drafts.delete(field.key);
    if (field.isChanged) this.act("reset", { name: field.key, analysis: field.analysis });
    this.changed();
  }

  valueOf(field) {
    return this.drafts.get(field.key)?.typed ?? field.value;
  }

  flush() {
    const sends = [...this.unsent];
    this.unsent.clear();
    for (const send of sends) send();
  }

  async settled() {
    this.flush();
    while (this.#pending.size) await this.#queue;
  }

  async download(what) {
    await this.settled();
    const { result, problem } = await this.ask("download", { what });
    const isShort = !problem && this.doubt;
    this.tell(problem ?? (isShort && `The download may lack your last change, as ${this.doubt}.`), true);
    if (!result) return;
    const bytes = Uint8Array.from(atob(result.content), (letter) => letter.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: result.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  tell(words, isProblem = false) {
    this.notice = typeof words === "string" ? { words, isProblem } : null;
    this.changed();
  }

  #show({ page, running }) {
    if (page) Object.assign(this, { page, game: page.game ?? this.game });
    if (page || `${running}` !== `${this.running}`) {
      this.running = running;
      this.changed();
    }
  }
}

/** The reply to a question, asked again whenever the project changes. The last result stays meanwhile. */
export function useAnswer(action, details) {
  const session = useSession();
  const [answer, setAnswer] = useState({});
  const question = JSON.stringify([session.page.stamp, details]);
  useEffect(() => {
    let isWanted = !session.page.problem && !session.silence;
    const keep = (reply) =>
      isWanted && !reply.isSilence && setAnswer((last) => ({ result: last.result, ...reply, question }));
    if (isWanted && answer.question !== question) session.ask(action, details).then(keep);
    return () => (isWanted = false);
  }, [question, session.silence]);
  return { ...answer, isCurrent: answer.question === question };
}

/** State that a reload keeps. */
export function useRemembered(name, first) {
  const session = useSession();
  const [value, setValue] = useState(() => session.recall(name) ?? first);
  return [value, (next) => (session.remember(name, next), setValue(next))];
}
