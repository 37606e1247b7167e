import { useState } from "preact/hooks";
import { link } from "../lib/address";
import { count, dateText, zoneName } from "../lib/format";
import { useAction, useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { Confirm } from "../parts/Confirm";
import { Download } from "../parts/Download";
import { Failure } from "../parts/Notices";
import { Table } from "../parts/Table";
import { type Block, type Receipt, rangeText, selectorText } from "./erasures";

const [maxRows, pause] = [50, 3000];

/** Keeps the first rows whose text has what is typed. */
function useFilter<T>(all: T[], label: string, textOf: (item: T) => string) {
  const [text, setText] = useState("");
  const matches = all.filter((item) => textOf(item).toLowerCase().includes(text.trim().toLowerCase()));
  return {
    shown: matches.slice(0, maxRows),
    field: (all.length > 5 || text) && (
      <input type="search" aria-label={label} placeholder={label} value={text} onInput={(event) => setText(event.currentTarget.value)} />
    ),
    note: matches.length > maxRows && (
      <p class="muted">
        These are the latest {maxRows} of {count(matches.length)}. Search to find others.
      </p>
    ),
  };
}

export function Receipts() {
  const { server, utc, grant } = useSession();
  const receipts = useLoading(
    "",
    (signal) => server.json<Receipt[]>("erasures", { signal }),
    () => pause,
  );
  const all = (receipts.value ?? []).toSorted((a, b) => Date.parse(b.requested) - Date.parse(a.requested));
  const { shown, field, note } = useFilter(all, "Search case numbers", ({ ref, id }) => `${ref} ${id}`);
  const chain = async (signal: AbortSignal) => (await server.send("erasures/chain", { signal })).body;
  return (
    <section class="card stack">
      <div class="row between">
        <h2>Receipts</h2>
        <div class="row">
          {field}
          {all.length > 0 && Object.keys(grant.labels ?? {}).length === 0 && (
            <Download label="Download for an auditor" file="chain.jsonl" get={chain} />
          )}
        </div>
      </div>
      <Failure error={receipts.error} again={receipts.again} />
      {receipts.value?.length === 0 && <p class="muted">Nothing has been erased yet.</p>}
      {all.length > 0 && (
        <Table
          label="Receipts"
          columns={["Case number", `Requested (${zoneName(utc)})`, "#Series", "#Points", "State"]}
          rows={shown.map(({ id, ref, requested, series, points, state }) => [
            <a key="ref" href={link("erase", { receipt: id })}>
              {ref || id}
            </a>,
            <time key="time">{dateText(requested, utc)}</time>,
            count(series),
            count(points),
            <span key="state" class={`badge ${state === "purged" ? "good" : "warn"}`}>
              {state}
            </span>,
          ])}
        />
      )}
      {note}
    </section>
  );
}

export function Blocks() {
  const { server, utc } = useSession();
  const blocks = useLoading(
    "",
    (signal) => server.json<Block[]>("blocks", { signal }),
    () => pause,
  );
  const all = (blocks.value ?? []).toSorted((a, b) => Date.parse(b.created) - Date.parse(a.created));
  const { shown, field, note } = useFilter(all, "Search blocks", ({ selector }) => selectorText(selector));
  const [asking, setAsking] = useState<Block | null>(null);
  const lifting = useAction();
  const lift = async (id: string) => {
    await server.send(`blocks/${id}`, { method: "DELETE" });
    blocks.again();
  };
  return (
    <section class="card stack">
      <div class="row between">
        <h2>Blocks</h2>
        {field}
      </div>
      <Failure error={lifting.error ?? blocks.error} again={blocks.again} />
      {blocks.value?.length === 0 && <p class="muted">No writes are blocked.</p>}
      {all.length > 0 && (
        <Table
          label="Blocks"
          columns={["Drops writes to", "Range", `Since (${zoneName(utc)})`, "#Action"]}
          rows={shown.map((block) => [
            <a key="selector" href={link("erase", { receipt: block.id })}>
              {selectorText(block.selector)}
            </a>,
            rangeText(block, utc),
            <time key="time">{dateText(block.created, utc)}</time>,
            <button key="lift" type="button" onClick={() => setAsking(block)}>
              Lift…
            </button>,
          ])}
        />
      )}
      {note}
      {asking && (
        <Confirm
          title="Lift this block?"
          verb="Lift"
          onClose={(confirmed) => {
            setAsking(null);
            if (confirmed) lifting.run(() => lift(asking.id));
          }}
        >
          <p>
            What is sent to <code>{selectorText(asking.selector)}</code> will be stored again. What was erased stays erased.
          </p>
        </Confirm>
      )}
    </section>
  );
}
