import { useState } from "preact/hooks";
import { excerpt } from "../lib/format";
import { useSession } from "../lib/session";
import { useStoredJSON } from "../lib/stored";
import { Field, submitting } from "../parts/Fields";

interface Props {
  language: string;
  examples: Map<string, string>;
  text: string;
  onOpen: (text: string) => void;
}

type Named = [name: string, text: string];

const maxDrafts = 20;

/** Opens examples and saved scripts. A script that this would replace is kept as a draft, until the tab closes. */
export function Shelf({ language, examples, text, onOpen }: Props) {
  const { grant } = useSession();
  const owner = JSON.stringify([grant.app, grant.labels ?? {}]);
  const [saved, setSaved] = useStoredJSON<Named[]>("localStorage", `saved ${language} ${owner}`, []);
  const [drafts, setDrafts] = useStoredJSON<string[]>("sessionStorage", `drafts ${language}`, []);
  const [name, setName] = useState<string | null>(null); // null unless it is being asked for
  const groups: [string, Named[]][] = [
    ["Drafts", drafts.map((draft) => [excerpt(draft.trim().replace(/\s+/g, " "), 40), draft])],
    ["Saved in this browser", saved],
    ["Examples", [...examples]],
  ];
  const all = groups.flatMap(([, scripts]) => scripts);
  const savedAs = saved.find(([, script]) => script === text)?.[0];
  const without = (unwanted?: string) => saved.filter(([other]) => other !== unwanted);

  const open = (script: string) => {
    const wouldBeLost = text.trim() !== "" && !all.some(([, other]) => other === text);
    if (wouldBeLost) setDrafts([text, ...drafts].slice(0, maxDrafts));
    onOpen(script);
  };
  const hasToken = /\bweft_[\w-]{40,}/.test(text);
  const save = (name: string) => {
    setSaved([...without(name), [name, text] satisfies Named].sort(([a], [b]) => a.localeCompare(b)));
    setName(null);
  };
  return (
    <>
      <select
        class="shelf"
        aria-label="Open"
        value=""
        onChange={({ currentTarget }) => {
          open(all[currentTarget.selectedIndex - 1]?.[1] ?? text);
          currentTarget.value = "";
        }}
      >
        <option value="">Open…</option>
        {groups.map(
          ([label, scripts]) =>
            scripts.length > 0 && (
              <optgroup key={label} label={label}>
                {scripts.map(([name], i) => (
                  <option key={i}>{name}</option>
                ))}
              </optgroup>
            ),
        )}
      </select>
      {savedAs === undefined ? (
        <button type="button" onClick={() => setName(name === null ? "" : null)}>
          Save…
        </button>
      ) : (
        <button type="button" onClick={() => setSaved(without(savedAs))}>
          Forget “{excerpt(savedAs, 24)}”
        </button>
      )}
      {drafts[0] !== undefined && drafts[0] !== text && (
        <button type="button" class="link" onClick={() => open(drafts[0] as string)}>
          Back to your draft
        </button>
      )}
      {name !== null && (
        <form class="row custom" onSubmit={submitting(() => save(name.trim()))}>
          <Field label="Name" required pattern=".*\S.*" maxLength={80} value={name} onInput={setName} />
          <button type="submit" disabled={hasToken}>
            {saved.some(([other]) => other === name.trim()) ? "Replace" : "Save"}
          </button>
          {hasToken && <span role="alert">It has a token in it, which would stay in this browser. Write $token instead.</span>}
        </form>
      )}
    </>
  );
}
