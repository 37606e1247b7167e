import { useState } from "preact/hooks";
import { link } from "../lib/address";
import { count, counted, dateText, zoneName } from "../lib/format";
import { type Loading, useAction } from "../lib/loading";
import { Problem } from "../lib/problems";
import { useSession } from "../lib/session";
import { Download } from "../parts/Download";
import { Listing, latestFirst } from "../parts/Listing";
import { Busy, Failure } from "../parts/Notices";
import { Chain } from "./chain";
import type { Receipt } from "./erasures";

/** How many entries are checked between two drawings of the page. */
const entriesAtOnce = 25;

/** Checks the app's chain in this browser, so without taking the server's word for it. */
function useVerifying() {
  const { server } = useSession();
  const action = useAction();
  const [progress, setProgress] = useState({ done: 0, total: 0, keys: [] as string[] });
  const verify = async (signal: AbortSignal) => {
    setProgress({ done: 0, total: 0, keys: [] });
    const lines = await server.lines("erasures/chain", { signal });
    const chain = new Chain();
    for (const line of lines) {
      const fault = chain.add(line);
      if (fault) throw new Problem(`The chain is broken: entry ${chain.length} ${fault}.`, "Keep a download of it as evidence.", 400);
      if (chain.length % entriesAtOnce !== 0 && chain.length < lines.length) continue;
      setProgress({ done: chain.length, total: lines.length, keys: chain.keys });
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
    }
  };
  const { done, total, keys } = progress;
  const outcome = (
    <>
      <Busy when={action.busy} stop={action.stop}>
        Verifying{total > 0 && `: ${count(done)} of ${count(total)}`}…
      </Busy>
      <Failure error={action.error} />
      {!action.busy && !action.error && done > 0 && done === total && (
        <div class="notice good" role="status">
          <div>
            <strong>The chain is whole: {counted(total, "entry", "entries")}, each signed and linked to the one before.</strong>
            <p>
              Check that you know the key: <code>{keys.join(", then ")}</code>. Only receipts that you have saved can show that the last
              entries were dropped; <code>weft erasures verify</code> takes those.
            </p>
          </div>
        </div>
      )}
    </>
  );
  return { start: () => action.run(verify), outcome };
}

export function Receipts({ receipts }: { receipts: Loading<Receipt[]> }) {
  const { server, utc, grant } = useSession();
  const verifying = useVerifying();
  const seesChain = Boolean(receipts.value?.length) && Object.keys(grant.labels ?? {}).length === 0;
  const tools = seesChain && (
    <>
      <button type="button" onClick={verifying.start}>
        Verify
      </button>
      <Download
        label="Download for an auditor"
        file="chain.jsonl"
        get={async (signal) => (await server.send("erasures/chain", { signal })).body}
      />
    </>
  );
  return (
    <Listing
      title="Receipts"
      loading={receipts}
      items={latestFirst(receipts.value, ({ requested }) => requested)}
      empty="Nothing has been erased yet."
      search="Search by case"
      textOf={({ ref, id }) => `${ref} ${id}`}
      tools={tools}
      columns={["Case number", `Requested (${zoneName(utc)})`, "#Series", "#Points", "State"]}
      cellsOf={({ id, ref, requested, series, points, state }) => [
        <a key="ref" href={link("erase", { receipt: id })}>
          {ref || id}
        </a>,
        <time key="time">{dateText(requested, utc)}</time>,
        count(series),
        count(points),
        <span key="state" class={`badge ${state === "purged" ? "good" : "warn"}`}>
          {state}
        </span>,
      ]}
    >
      {verifying.outcome}
    </Listing>
  );
}
