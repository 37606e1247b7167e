import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { parseExactly } from "../lib/json";
import { useAction, useLoading } from "../lib/loading";
import { Problem } from "../lib/server";
import { useSession } from "../lib/session";
import { useStored } from "../lib/stored";
import { Busy, Failure } from "../parts/Notices";
import { Editor, type Listeners } from "./editor";
import { examples } from "./examples";
import { Help } from "./Help";
import type { Entry, Library } from "./language";
import { maxShownBytes, type Outcome, Results } from "./Results";

export function Script() {
  const { server } = useSession();
  // A script may hold tokens, so it is kept neither in the address nor past the tab.
  const [text, setText] = useStored("sessionStorage", "script", [...examples.values()][0] as string);
  const [entry, setEntry] = useState<Entry | undefined>(undefined);
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  const running = useAction();
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor | null>(null);
  const functions = useLoading("", async (signal): Promise<Library> => {
    return new Map((await server.json<Entry[]>("functions", { signal })).map((one) => [one.name, one]));
  });
  const library = functions.value;

  const run = () =>
    running.run(async (signal) => {
      setOutcome(null);
      editor.current?.clearMark();
      try {
        const reply = await server.send("exec", {
          method: "POST",
          body: editor.current?.text,
          headers: { "X-Weft-Token-Variable": "token" },
          signal,
        });
        const stack = reply.body.size > maxShownBytes ? undefined : (parseExactly(await reply.body.text()) as unknown[]);
        if (!signal.aborted) setOutcome({ ...reply, stack });
      } catch (error) {
        if (!(error instanceof Problem) || error.status !== 500) throw error;
        const [line = 0, position = 0] = ["Line", "Position"].map((name) => Number(error.headers.get(`X-Warp10-Error-${name}`)));
        const message =
          error.message.match(/^ERROR line #\d+ in section '.*?': (.*)/s)?.[1] ??
          error.headers.get("X-Warp10-Error-Message") ??
          error.message;
        editor.current?.mark(line, position, message);
        throw new Problem(`Line ${line}: ${message}`, "", error.status);
      }
    });

  const listeners: Listeners = { onChange: setText, onRun: run, onWord: (word) => library?.has(word) && setEntry(library.get(word)) };
  const latest = useRef({ text, listeners });
  latest.current = { text, listeners };
  useLayoutEffect(() => {
    editor.current = new Editor(host.current as HTMLDivElement, latest.current.text, () => latest.current.listeners);
    return () => editor.current?.destroy();
  }, []);
  useEffect(() => {
    if (library) editor.current?.setLibrary(library);
  }, [library]);

  return (
    <div class="stack">
      <h1 class="unseen">Script</h1>
      <div class="script">
        <div class="stack">
          <div class="row">
            <button type="button" class="primary" title="Ctrl+Enter" onClick={run}>
              Run
            </button>
            <select
              aria-label="Examples"
              value=""
              onChange={({ currentTarget }) => {
                if (editor.current) editor.current.text = examples.get(currentTarget.value) ?? text;
                currentTarget.value = "";
              }}
            >
              <option value="">Examples…</option>
              {[...examples.keys()].map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
            <Busy when={running.busy} stop={running.stop}>
              Running…
            </Busy>
          </div>
          <div ref={host} class="card editor" />
        </div>
        <Help library={library ?? new Map()} entry={entry} onEntry={setEntry} />
      </div>
      <Failure error={running.error ?? functions.error} again={running.error ? undefined : functions.again} />
      {outcome && <Results {...outcome} />}
      {!outcome && !running.busy && !running.error && <p class="card empty">Run the script to see what it leaves on the stack.</p>}
    </div>
  );
}
