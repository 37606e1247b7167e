import type { Extension } from "@codemirror/state";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../lib/loading";
import { useStored } from "../lib/stored";
import { Busy, Failure } from "../parts/Notices";
import { Editor, type Listeners } from "./editor";
import { Mistake, type Outcome } from "./queries";
import { Results } from "./Results";
import { Shelf } from "./Shelf";

interface Props {
  /** The language's name. The workbench needs a new key when it changes. */
  language: string;
  syntax: Extension;
  examples: Map<string, string>;
  run: (text: string, signal: AbortSignal) => Promise<Outcome>;
  /** Is told the word that the caret is in. */
  onWord?: (word: string) => void;
  /** What to say before a run, and after one that was stopped. */
  idle: string;
  stopped: string;
  /** Goes beside the button that runs. */
  tools: ComponentChildren;
  /** Goes beside the editor. */
  children: ComponentChildren;
}

/** An editor, with the result of its last run. */
export function Workbench({ language, syntax, examples, run, onWord, idle, stopped, tools, children }: Props) {
  // A script may hold tokens, so it is kept neither in the address nor past the tab.
  const [text, setText] = useStored("sessionStorage", `script ${language}`, [...examples.values()][0] as string);
  const [result, setResult] = useState<{ outcome?: Outcome; run: number }>({ run: 0 });
  const running = useAction();
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | null>(null);

  const start = () =>
    running.run(async (signal) => {
      setResult({ run: result.run });
      editor.current?.clearMark();
      try {
        const outcome = await run(editor.current?.text ?? "", signal);
        if (!signal.aborted) setResult({ outcome, run: result.run + 1 });
      } catch (error) {
        if (error instanceof Mistake) editor.current?.mark(error.line, error.position, error.reason);
        throw error;
      }
    });

  const listeners: Listeners = { onChange: setText, onRun: start, onWord: (word) => onWord?.(word) };
  const latest = useRef({ language, text, listeners });
  latest.current = { language, text, listeners };
  useLayoutEffect(() => {
    const { language, text } = latest.current;
    editor.current = new Editor(host.current as HTMLDivElement, language, text, () => latest.current.listeners);
    return () => editor.current?.destroy();
  }, []);
  useEffect(() => editor.current?.setSyntax(syntax), [syntax]);
  const open = (script: string) => {
    if (editor.current) editor.current.text = script;
  };

  return (
    <>
      <div class="script">
        <div class="stack">
          <div class="row">
            {tools}
            <button type="button" class="primary" title="Ctrl+Enter" aria-disabled={running.busy} onClick={start}>
              Run
            </button>
            <Shelf language={language} examples={examples} text={text} onOpen={open} />
            <Busy when={running.busy} stop={running.stop}>
              Running…
            </Busy>
          </div>
          <div ref={host} class="card editor" />
        </div>
        {children}
      </div>
      <Failure error={running.error} />
      {result.outcome && <Results key={result.run} outcome={result.outcome} />}
      {!result.outcome && !running.busy && !running.error && (
        <p class="card empty" role="status">
          {running.stopped ? stopped : idle}
        </p>
      )}
    </>
  );
}
