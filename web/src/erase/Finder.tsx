import { useState } from "preact/hooks";
import { parseFieldTime, zoneName } from "../lib/format";
import { anyClass, escapeName, tidy } from "../lib/selector";
import type { Params } from "../lib/server";
import { useSession } from "../lib/session";
import { Choice } from "../parts/Choice";
import { Combobox } from "../parts/Combobox";
import { SelectorBox } from "../parts/SelectorBox";
import type { Request } from "./erasures";

const blank = { by: "label", key: "", value: "", selector: "", from: "", until: "" };

/** Returns the first microsecond of a day, or of the one after it. */
function midnight(date: string, utc: boolean, daysLater: number): number {
  const day = new Date(Date.parse(date) + daysLater * 864e5).toISOString().slice(0, 10);
  return parseFieldTime(`${day}T00:00`, utc) * 1000;
}

/** Asks whose data it is. Any change withdraws the request, so that what is confirmed is what was counted. */
export function Finder({ onRequest }: { onRequest: (request: Request | null) => void }) {
  const { server, utc } = useSession();
  const [form, setForm] = useState(blank);
  const set = (name: keyof typeof blank) => (text: string) => {
    setForm({ ...form, [name]: text });
    onRequest(null);
  };
  const suggest = (params: Params) => async (prefix: string, _: string, signal: AbortSignal) =>
    (await server.ask<string[]>("complete", { ...params, prefix }, signal)).map((name) => ({ name, text: name, final: true }));
  const submit = (event: Event) => {
    event.preventDefault();
    onRequest({
      selector: form.by === "label" ? `${anyClass}{${escapeName(form.key.trim())}=${escapeName(form.value.trim())}}` : tidy(form.selector),
      start: form.from ? midnight(form.from, utc, 0) : undefined,
      end: form.until ? midnight(form.until, utc, 1) - 1 : undefined,
    });
  };
  const byLabel = form.by === "label";
  return (
    <form class="card stack" onSubmit={submit}>
      <div class="row between">
        <h2>1. Find the person’s data</h2>
        <Choice
          label="Find by"
          options={[
            ["label", "By label"],
            ["selector", "By selector"],
          ]}
          value={form.by}
          onChange={set("by")}
        />
      </div>
      <div class="fields">
        {byLabel && (
          <Combobox label="Label" placeholder="user" required value={form.key} onInput={set("key")} suggest={suggest({ of: "key" })} />
        )}
        {byLabel && (
          <Combobox
            label="Value"
            placeholder="42"
            required
            value={form.value}
            onInput={set("value")}
            suggest={suggest({ of: "value", key: form.key.trim() })}
          />
        )}
        {!byLabel && <SelectorBox label="Selector" placeholder="~.*{user=42}" required value={form.selector} onInput={set("selector")} />}
        <label class="field">
          First day (optional)
          <input
            type="date"
            min="1700-01-01"
            max={form.until || "2250-01-01"}
            value={form.from}
            onInput={(event) => set("from")(event.currentTarget.value)}
          />
        </label>
        <label class="field">
          Last day (optional)
          <input
            type="date"
            min={form.from || "1700-01-01"}
            max="2250-01-01"
            value={form.until}
            onInput={(event) => set("until")(event.currentTarget.value)}
          />
        </label>
      </div>
      <div class="row">
        <button type="submit" class="primary" disabled={byLabel && form.value !== "" && form.value.trim() === ""}>
          Find
        </button>
        <span class="muted">This changes nothing. Days are in {zoneName(utc)}. Without days, the series’ names are erased too.</span>
      </div>
    </form>
  );
}
