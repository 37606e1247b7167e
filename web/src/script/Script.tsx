import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { presets } from "../explore/range";
import { type Address, change } from "../lib/address";
import { useLoading } from "../lib/loading";
import type { Server } from "../lib/server";
import { useSession } from "../lib/session";
import { Choice } from "../parts/Choice";
import { Failure } from "../parts/Notices";
import type { Names } from "./completion";
import { examples, queryExamples } from "./examples";
import { Help } from "./Help";
import { promQL } from "./promql";
import { runQuery, runScript } from "./queries";
import { Workbench } from "./Workbench";
import { type Entry, type Library, warpScript } from "./warpscript";

/** Suggestions are no loss, so a failure gives none. A run will say what is wrong. */
function namesOf(server: Server): Names {
  return (params) => server.ask<string[]>("complete", params).catch(() => []);
}

function WarpScript({ languages }: { languages: ComponentChildren }) {
  const { server } = useSession();
  const [entry, setEntry] = useState<Entry | undefined>(undefined);
  const functions = useLoading("", async (signal): Promise<Library> => {
    return new Map((await server.json<Entry[]>("functions", { signal })).map((one) => [one.name, one]));
  });
  const library = functions.value;
  const syntax = useMemo(() => warpScript(library ?? new Map(), namesOf(server)), [library, server]);
  return (
    <>
      <Failure error={functions.error} again={functions.again} />
      <Workbench
        language="WarpScript"
        syntax={syntax}
        examples={examples}
        run={(script, signal) => runScript(server, script, signal)}
        onWord={(word) => library?.has(word) && setEntry(library.get(word))}
        idle="Run the script to see what it leaves on the stack."
        stopped="Stopped. What the script had written or deleted by then stays so."
        tools={languages}
      >
        <Help entry={entry} onEntry={setEntry} />
      </Workbench>
    </>
  );
}

function PromQL({ languages, last }: { languages: ComponentChildren; last: string }) {
  const { server } = useSession();
  const syntax = useMemo(() => promQL(server, namesOf(server)), [server]);
  const tools = (
    <>
      {languages}
      <select aria-label="Time range" value={last} onChange={(event) => change({ last: event.currentTarget.value })}>
        <option value="now">Now only</option>
        {[...presets.keys()].map((name) => (
          <option key={name} value={name}>
            Last {name}
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Workbench
      language="PromQL"
      syntax={syntax}
      examples={queryExamples}
      run={(query, signal) => runQuery(server, query, presets.get(last) ?? 0, signal)}
      idle="Run the query to see its series."
      stopped="Stopped."
      tools={tools}
    >
      <aside class="card help stack muted" aria-label="About PromQL">
        <p>Every series is a metric, however it was written. Ctrl+Space completes a name, and Ctrl+Enter runs the query.</p>
        <p>
          A name with a dot goes in quotes, inside the braces: <code>{'{"demo.speed", van="v1"}'}</code>
        </p>
        <p>A step takes the last point of the five minutes before it. To miss no spike, use a function such as max_over_time.</p>
      </aside>
    </Workbench>
  );
}

export function Script({ view }: Address) {
  const language = view.get("in") === "promql" ? "promql" : "warpscript";
  const last = view.get("last") ?? "";
  const languages = (
    <Choice
      label="Language"
      options={[
        ["warpscript", "WarpScript"],
        ["promql", "PromQL"],
      ]}
      value={language}
      onChange={(chosen) => change({ in: chosen === "promql" ? chosen : null, last: null })}
    />
  );
  return (
    <div class="stack">
      <h1 class="unseen">Script</h1>
      {language === "promql" ? (
        <PromQL languages={languages} last={last === "now" || presets.has(last) ? last : "6h"} />
      ) : (
        <WarpScript languages={languages} />
      )}
    </div>
  );
}
