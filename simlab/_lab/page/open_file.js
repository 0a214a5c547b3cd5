// A file in the editor: saved as it is typed, and never over what another program wrote.
const PAUSE = 500;

export class OpenFile {
  text = null;
  mistakes = [];
  isEdited = false;
  isInConflict = false;
  problem = null;
  #version = null;
  #edits = 0;
  #timer = null;

  constructor(session, name) {
    Object.assign(this, { session, name });
  }

  typed(text) {
    Object.assign(this, { text, isEdited: true });
    this.#edits += 1;
    clearTimeout(this.#timer);
    if (!this.isInConflict) {
      this.session.unsent.add(this.save);
      this.#timer = setTimeout(this.save, PAUSE);
    }
    this.session.changed();
  }

  save = async () => {
    clearTimeout(this.#timer);
    this.session.unsent.delete(this.save);
    // One at a time, since each save needs the version that the last one made.
    if (this.saving) await this.saving;
    if (this.saving || !this.isEdited) return;
    const edits = this.#edits;
    this.saving = this.session.command("saveFile", {
      name: this.name,
      text: this.text,
      version: this.#version,
      isTyping: true,
    });
    const { result, problem } = await this.saving;
    Object.assign(this, { saving: null, problem, isInConflict: Boolean(result?.news.isConflict) });
    if (result && !this.isInConflict) {
      this.#version = result.news.version;
      this.isEdited = edits !== this.#edits;
      this.read();
    }
    this.session.changed();
  };

  /** Takes the file as it is on disk, unless there is typing that would be lost. */
  async read() {
    if (this.isEdited) return this.problem && this.save();
    const edits = this.#edits;
    const { result, problem, isSilence } = await this.session.ask("file", { name: this.name });
    if (edits !== this.#edits || isSilence) return;
    if (result) Object.assign(this, { text: result.text, mistakes: result.mistakes });
    this.#version = result?.version ?? this.#version;
    this.problem = problem;
    this.session.changed();
  }

  /** Settles a conflict. The other program's version can still be had with Undo. */
  async keepMine() {
    this.#version = (await this.session.ask("file", { name: this.name })).result?.version ?? "";
    await this.save();
  }

  takeTheirs() {
    Object.assign(this, { isEdited: false, isInConflict: false });
    return this.read();
  }
}
