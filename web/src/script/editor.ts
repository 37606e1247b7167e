import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--warn)" },
  { tag: tags.keyword, color: "var(--accent-text)", fontWeight: "600" },
  { tag: [tags.function(tags.variableName), tags.operatorKeyword, tags.modifier], color: "var(--accent-text)" },
  { tag: [tags.variableName, tags.labelName], color: "var(--variable)" },
  { tag: tags.bracket, color: "var(--muted)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontSize: "13.5px", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { background: "var(--page)", color: "var(--muted)", border: "none" },
  ".cm-activeLine": { background: "color-mix(in srgb, var(--accent) 5%, transparent)" },
  ".cm-tooltip": { background: "var(--card)", border: "1px solid var(--line)", borderRadius: "6px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "#fff" },
  ".cm-completionInfo": { whiteSpace: "pre-wrap" },
});

export interface Listeners {
  onChange: (text: string) => void;
  /** Is told the word that the caret is in. */
  onWord: (word: string) => void;
  onRun: () => void;
}

/** The editor lives in a shadow root, where CodeMirror needs no style element, which the page's policy would refuse. */
export class Editor {
  readonly #view: EditorView;
  readonly #language = new Compartment();

  constructor(host: HTMLElement, label: string, text: string, listeners: () => Listeners) {
    const root = host.attachShadow({ mode: "open" });
    const run = () => {
      listeners().onRun();
      return true;
    };
    this.#view = new EditorView({
      doc: text,
      parent: root,
      root,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
        this.#language.of([]),
        [lineNumbers(), lintGutter(), history(), highlightActiveLine(), highlightSpecialChars(), autocompletion({ icons: false })],
        [syntaxHighlighting(colours), theme, EditorView.lineWrapping],
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
          if (docChanged) listeners().onChange(state.doc.toString());
          if (!docChanged && !selectionSet) return;
          const { head } = state.selection.main;
          const line = state.doc.lineAt(head);
          listeners().onWord(
            `${line.text
              .slice(0, head - line.from)
              .split(/\s/)
              .at(-1)}${line.text.slice(head - line.from).split(/\s/)[0]}`,
          );
        }),
      ],
    });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Undo brings the old text back. */
  set text(insert: string) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  setSyntax(syntax: Extension): void {
    this.#view.dispatch({ effects: this.#language.reconfigure(syntax) });
  }

  clearMark(): void {
    this.#view.dispatch(setDiagnostics(this.#view.state, []));
  }

  /** Marks the word that failed. Both numbers count from 1, and the position counts bytes. */
  mark(lineNumber: number, position: number, message: string): void {
    const { state } = this.#view;
    const line = state.doc.line(Math.min(Math.max(lineNumber, 1), state.doc.lines));
    const before = new TextDecoder().decode(new TextEncoder().encode(line.text).slice(0, Math.max(position - 1, 0))).length;
    const from = Math.min(line.from + before, line.to);
    const to = from + line.text.slice(before).search(/\s|$/);
    this.#view.dispatch(setDiagnostics(state, [{ from, to, severity: "error", message }]), { effects: EditorView.scrollIntoView(from) });
  }

  destroy(): void {
    this.#view.destroy();
  }
}
