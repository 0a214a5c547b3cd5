// CodeMirror, set up for TOML with rules inside it.
import * as lib from "./vendor/libraries.js";

const { EditorState, EditorView, html, useLayoutEffect, useRef } = lib;
const WORDS = /^(if|elif|else|and|or|not|while|repeat|return|true|false)$/;

/** TOML, but the lines between ''' marks are coloured as a rule. */
const language = lib.StreamLanguage.define({
  startState: () => ({ toml: lib.toml.startState(), isInRule: false }),
  copyState: (state) => structuredClone(state),
  languageData: { commentTokens: { line: "#" } },
  token(stream, state) {
    if (!state.toml.inString && stream.match("'''")) return ((state.isInRule = !state.isInRule), "string");
    if (!state.isInRule) return lib.toml.token(stream, state.toml);
    if (stream.match(/^#.*?(?='''|$)/)) return "comment";
    if (stream.match(/^"[^"]*"/)) return "string";
    if (stream.match(/^(\d*d)?\d+\b/)) return "number";
    if (stream.match(/^\w+/)) return WORDS.test(stream.current()) ? "keyword" : null;
    return (stream.next(), null);
  },
});

/** The least that turns one text into the other, so that the cursor and the scroll stay put. */
function difference(old, next) {
  const most = Math.min(old.length, next.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === next[start]) start += 1;
  while (end < most - start && old.at(-1 - end) === next.at(-1 - end)) end += 1;
  return { from: start, to: old.length - end, insert: next.slice(start, next.length - end) };
}

/** `handle.current` is given a function that goes to a line. */
export function Code({ label, text, mistakes, isLocked, typed, handle }) {
  const [element, editor] = [useRef(), useRef()];
  useLayoutEffect(() => {
    const isOwn = (update) => update.transactions.every((each) => !each.annotation(lib.Transaction.remote));
    const extensions = [
      [lib.lineNumbers(), lib.lintGutter(), lib.highlightActiveLine(), lib.bracketMatching(), lib.history()],
      [
        language,
        lib.syntaxHighlighting(lib.defaultHighlightStyle),
        lib.indentUnit.of("    "),
        EditorView.lineWrapping,
      ],
      lib.keymap.of([...lib.defaultKeymap, ...lib.historyKeymap, ...lib.searchKeymap, lib.indentWithTab]),
      EditorState.readOnly.of(isLocked),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(
        (update) => update.docChanged && isOwn(update) && typed(update.state.doc.toString()),
      ),
    ];
    const view = (editor.current = new EditorView({ doc: text, extensions, parent: element.current }));
    handle.current = (number) => {
      const anchor = view.state.doc.line(Math.min(number, view.state.doc.lines)).from;
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      view.focus();
    };
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => {
    const shown = editor.current.state.doc.toString();
    const annotations = [lib.Transaction.remote.of(true), lib.Transaction.addToHistory.of(false)];
    if (shown !== text) editor.current.dispatch({ changes: difference(shown, text), annotations });
  }, [text]);
  useLayoutEffect(() => {
    const { state } = editor.current;
    const marks = mistakes
      .filter(({ line }) => line)
      .map(({ line, message }) => {
        const { from, to } = state.doc.line(Math.min(line, state.doc.lines));
        return { from, to, message, severity: "error" };
      });
    editor.current.dispatch(lib.setDiagnostics(state, marks));
  }, [mistakes]);
  return html`<div class="sl-code" ref=${element} />`;
}
