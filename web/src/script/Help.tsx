import { useState } from "preact/hooks";
import type { Entry, Library } from "./language";

const maxMatches = 60;

function search(library: Library, text: string): Entry[] {
  const wanted = text.trim().toLowerCase();
  const rank = ({ name, help }: Entry) =>
    [name.toLowerCase() === wanted, name.toLowerCase().includes(wanted), help.toLowerCase().includes(wanted)].indexOf(true);
  return [...library.values()].filter((entry) => rank(entry) >= 0).sort((a, b) => rank(a) - rank(b));
}

/** The reference: of the function at the caret, or of one that is searched for. */
export function Help({ library, entry, onEntry }: { library: Library; entry?: Entry; onEntry: (entry: Entry) => void }) {
  const [text, setText] = useState("");
  const matches = text.trim() ? search(library, text) : undefined;
  return (
    <aside class="card help stack" aria-label="Function reference">
      <label class="field">
        Functions
        <input type="search" placeholder="Search by name or purpose" value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      {matches?.length === 0 && <p class="muted">No function matches.</p>}
      {matches && (
        <ul class="matches">
          {matches.slice(0, maxMatches).map((match) => (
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
