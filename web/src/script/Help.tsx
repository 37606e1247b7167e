import { useState } from "preact/hooks";
import { useLoading } from "../lib/loading";
import { encode } from "../lib/server";
import { useSession } from "../lib/session";
import { Field } from "../parts/Fields";
import { Failure } from "../parts/Notices";
import type { Entry } from "./warpscript";

/** The reference: of the function at the caret, or of one that is searched for. */
export function Help({ entry, onEntry }: { entry?: Entry; onEntry: (entry: Entry) => void }) {
  const [text, setText] = useState("");
  const { server } = useSession();
  const search = text.trim();
  const found = useLoading(search || null, (signal) => server.json<Entry[]>(`functions?${encode({ search })}`, { signal }));
  const matches = found.value;
  return (
    <aside class="card help stack" aria-label="Function reference">
      <Field label="Functions" type="search" placeholder="Search by name or purpose" value={text} onInput={setText} />
      <Failure error={found.error} again={found.again} />
      {matches?.length === 0 && <p class="muted">No function matches.</p>}
      {matches && (
        <ul class="matches">
          {matches.map((match) => (
            <li key={match.name}>
              <button
                type="button"
                class="link"
                onClick={() => {
                  onEntry(match);
                  setText("");
                }}
              >
                {match.name}
              </button>{" "}
              <span class="muted">{match.help}</span>
            </li>
          ))}
        </ul>
      )}
      {!matches && entry && (
        <>
          <h2>{entry.name}</h2>
          <code>{entry.signature}</code>
          <p>{entry.help}</p>
          <pre>{`${entry.example}\n// ${entry.outcome}`}</pre>
        </>
      )}
      {!matches && !entry && (
        <p class="muted">
          Put the caret on a function to read about it here. Ctrl+Space completes a name, and Ctrl+Enter runs the script.{" "}
          <code>$token</code> is your token.
        </p>
      )}
    </aside>
  );
}
