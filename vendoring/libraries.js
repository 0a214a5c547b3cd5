// All that the workbench's page takes from other projects.
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);
export { createContext, render } from "preact";
export { useContext, useEffect, useId, useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
export { scaleLinear, scaleSymlog } from "d3-scale";
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export {
  bracketMatching,
  defaultHighlightStyle,
  indentUnit,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
export { toml } from "@codemirror/legacy-modes/mode/toml";
export { lintGutter, setDiagnostics } from "@codemirror/lint";
export { searchKeymap } from "@codemirror/search";
export { EditorState, Transaction } from "@codemirror/state";
export { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
