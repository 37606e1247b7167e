import { useState } from "preact/hooks";
import { useAction } from "../lib/loading";
import { Problem } from "../lib/problems";
import { type Grant, posting, type Scope } from "../lib/server";
import { useSession } from "../lib/session";
import { Field, submitting } from "../parts/Fields";
import { Busy, Failure } from "../parts/Notices";

/** Reads labels as people list them: key=value, with commas between. */
function labelsOf(text: string): Record<string, string> {
  const pairs = text.split(",").filter((pair) => pair.trim());
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key, value] = pair.match(/^\s*([^=]*?)\s*=\s*(.*?)\s*$/s) ?? [];
      if (!key || !value) throw new Problem(`“${pair.trim()}” is not a label.`, "Write key=value, with commas between labels.", 400);
      return [key, value];
    }),
  );
}

const blank = { name: "", labels: "", ttl: "", scopes: [] as Scope[] };

/** Makes a token that may do no more than the user's own. */
export function NewToken({ onMade }: { onMade: () => void }) {
  const { server, grant } = useSession();
  const [form, setForm] = useState(blank);
  const [made, setMade] = useState<(Grant & { token: string }) | null>(null);
  const making = useAction();
  const set = (name: keyof typeof blank) => (value: unknown) => setForm({ ...form, [name]: value });
  const toggle = (scope: Scope) =>
    set("scopes")(form.scopes.includes(scope) ? form.scopes.filter((other) => other !== scope) : [...form.scopes, scope]);
  const make = async () => {
    setMade(null);
    const labels = { ...grant.labels, ...labelsOf(form.labels) };
    setMade(await server.json("tokens", posting({ name: form.name.trim(), scopes: form.scopes, labels, ttl: form.ttl.trim() })));
    setForm(blank);
    onMade();
  };
  return (
    <form class="card stack" onSubmit={submitting(() => making.run(make))}>
      <h2>Make a token of app {grant.app}</h2>
      <div class="fields">
        <Field label="Name" placeholder="gateway-north" required value={form.name} onInput={set("name")} />
        <Field label="Labels that narrow it (optional)" placeholder="site=north" value={form.labels} onInput={set("labels")} />
        <Field label="Lasts for (or as long as yours)" placeholder="90d" value={form.ttl} onInput={set("ttl")} />
      </div>
      <fieldset class="row" aria-label="Scopes">
        {grant.scopes.map((scope) => (
          <label key={scope} class="check">
            <input type="checkbox" checked={form.scopes.includes(scope)} onChange={() => toggle(scope)} /> {scope}
          </label>
        ))}
      </fieldset>
      <div class="row">
        <button type="submit" class="primary" disabled={form.scopes.length === 0}>
          Make
        </button>
        <span class="muted">It can have only scopes that yours has.</span>
        <Busy when={making.busy}>Making…</Busy>
      </div>
      <Failure error={making.error} />
      {made && (
        <div class="stack" role="status">
          <b>Copy it now. The server does not keep it.</b>
          <pre class="whole">{made.token}</pre>
        </div>
      )}
    </form>
  );
}
