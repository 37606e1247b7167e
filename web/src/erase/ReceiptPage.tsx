import { link } from "../lib/address";
import { isBounded, rangeText } from "../lib/days";
import { count, counted, dateText } from "../lib/format";
import { useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { Age } from "../parts/Age";
import { Download } from "../parts/Download";
import { Busy, Failure } from "../parts/Notices";
import { useBlocks } from "./Blocks";
import { erasuresOf, type Receipt, type State } from "./erasures";

const steps: [State, title: string, meaning: string][] = [
  ["requested", "Requested", "The erasure is recorded, and goes on by itself whatever fails."],
  ["hidden", "Hidden", "No read returns the data."],
  ["removed", "Removed", "A scan of the table found none of it."],
  ["purged", "Purged", "Its bytes have left the log and the table’s live files."],
];

/** A receipt tells only that a block was made. Whether it still holds is asked apart. */
function useBlockText(receipt: Receipt): string {
  const blocks = useBlocks();
  if (!receipt.block) return "not blocked";
  const parts = receipt.parts ?? [receipt];
  const made = parts.some(isBounded) ? "blocked for the erased times only" : "blocked";
  if (!blocks.value || blocks.error) return `${made} at the time; whether still so is not known`;
  const inForce = blocks.value.flatMap(erasuresOf).filter((id) => id === receipt.id).length;
  if (inForce === parts.length) return made;
  return inForce === 0
    ? `were ${made}; the block has been lifted`
    : `were ${made}; lifted for ${parts.length - inForce} of ${parts.length} parts`;
}

function Sheet({ receipt }: { receipt: Receipt }) {
  const { grant } = useSession();
  const ranges = receipt.parts?.map((part, i) => [
    `Part ${i + 1} (UTC)`,
    `${rangeText(part, true)}: ${counted(part.points, "point")} in ${count(part.series)} series`,
  ]);
  const narrowed = receipt.narrowedBy && [
    ["Narrowed by", `the token’s ${receipt.narrowedBy.join(", ")}; other series were out of its reach`],
  ];
  const facts = [
    ["Case number", receipt.ref || "none"],
    ["App", grant.app],
    ["Series", count(receipt.series)],
    ["Points", count(receipt.points)],
    ...(ranges ?? [["Range (UTC)", rangeText(receipt, true)]]),
    ...(narrowed ?? []),
    ["Later writes", useBlockText(receipt)],
  ];
  const proof = [
    ["Receipt", receipt.id],
    ["Asked by token", receipt.token],
    ["Selector digest", receipt.selectorDigest],
    ["Entry in the chain", String(receipt.sequence)],
    ["Public key", receipt.key],
    ["Signature", receipt.signature],
  ];
  return (
    <article class="card stack receipt">
      <div class="row between">
        <h1>Erasure receipt</h1>
        <span class={`badge ${receipt.state === "purged" ? "good" : "warn"}`} role="status">
          {receipt.state}
        </span>
      </div>
      <ol class="steps">
        {steps.map(([state, title, meaning]) => (
          <li key={state} class={receipt[state] && "done"}>
            <b>{title}</b>
            <time>{receipt[state] ? `${dateText(receipt[state], true)} UTC` : "not yet"}</time>
            <span class="muted">{meaning}</span>
          </li>
        ))}
      </ol>
      {receipt.warning && <p class="notice bad">Warning: {receipt.warning}.</p>}
      {receipt.state !== "purged" && (
        <p class="notice">Purging takes seconds to hours, by the size of the table. It goes on if you leave this page.</p>
      )}
      {[facts, proof].map((pairs) => (
        <dl key={pairs[0]?.[0]} class={pairs === proof ? "facts proof" : "facts"}>
          {pairs.map(([name, text]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      ))}
      <p class="muted">
        This receipt names nobody. Keep its JSON file: an auditor checks the signature with <code>weft erasures verify</code>. Backups and
        snapshots are outside its reach.
      </p>
    </article>
  );
}

/** Follows an erasure until it is purged. unexported is how many of its points came after the user's export. */
export function ReceiptPage({ id, unexported }: { id: string; unexported: number }) {
  const { server } = useSession();
  const path = `erasures/${encodeURIComponent(id)}`;
  const receipt = useLoading(
    id,
    (signal) => server.json<Receipt>(path, { signal }),
    (value) => value?.state !== "purged" && 1000,
  );
  return (
    <div class="stack narrow">
      <div class="row between unprinted">
        <a href={link("erase")}>‹ All erasures</a>
        {receipt.value && (
          <div class="row">
            {receipt.value.state !== "purged" && <Age of={receipt} />}
            <Download
              label="Download JSON"
              file={`receipt-${receipt.value.id}.json`}
              get={async (signal) => (await server.send(path, { signal })).body}
            />
            <button type="button" class="primary" onClick={() => print()}>
              Print
            </button>
          </div>
        )}
      </div>
      <Failure error={receipt.error} again={receipt.again} />
      {unexported > 0 && (
        <p class="notice warn unprinted">
          {counted(unexported, "point")} arrived after the export, and {unexported === 1 ? "was" : "were"} erased without being in it.
        </p>
      )}
      <Busy when={receipt.busy}>Fetching the receipt…</Busy>
      {receipt.value && !receipt.busy && <Sheet receipt={receipt.value} />}
    </div>
  );
}
