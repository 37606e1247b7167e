import { link } from "../lib/address";
import { rangeText } from "../lib/days";
import { counted, dateText, zoneName } from "../lib/format";
import { useLoading } from "../lib/loading";
import { selectorText } from "../lib/selector";
import { useSession } from "../lib/session";
import { Confirm, useConfirmed } from "../parts/Confirm";
import { Listing, latestFirst, listingPause } from "../parts/Listing";
import { Busy, Failure } from "../parts/Notices";
import { type Block, erasuresOf, type Receipt } from "./erasures";
import { PartText } from "./Review";

export function useBlocks() {
  const { server } = useSession();
  return useLoading(
    "",
    (signal) => server.json<Block[]>("blocks", { signal }),
    () => listingPause,
  );
}

/** Promises that writes will be stored only if no other block may drop them. */
function Lifting({ block, onClose }: { block: Block; onClose: (confirmed: boolean) => void }) {
  const { server } = useSession();
  const others = useLoading(block.id, (signal) =>
    server.json<{ overlaps: number; overlapping: Block[] }>(`blocks/${block.id}`, { signal }),
  );
  const { overlaps, overlapping = [] } = others.value ?? {};
  return (
    <Confirm title="Lift this block?" verb="Lift" waiting={!others.value} onClose={onClose}>
      <PartText part={block} />
      <Busy when={others.busy}>Looking for other blocks…</Busy>
      <Failure error={others.error} again={others.again} />
      {overlaps === 0 && <p>What is sent for that will be stored again.</p>}
      {overlaps !== undefined && overlaps > 0 && (
        <div class="notice warn">
          <div>
            {counted(overlaps, "other block")} may go on dropping some or all of it:
            {overlapping.map((other) => (
              <p key={other.id}>
                <PartText part={other} />
              </p>
            ))}
          </div>
        </div>
      )}
      <p>What was erased stays erased.</p>
    </Confirm>
  );
}

export function Blocks({ receipts }: { receipts: Receipt[] }) {
  const { server, utc } = useSession();
  const blocks = useBlocks();
  const lifting = useConfirmed(async ({ id }: Block) => {
    await server.send(`blocks/${id}`, { method: "DELETE" });
    blocks.again();
  });
  const refs = new Map(receipts.map(({ id, ref }) => [id, ref]));
  const casesOf = (block: Block) => [...new Set(erasuresOf(block))].map((id) => ({ id, ref: refs.get(id) || id }));
  return (
    <Listing
      title="Blocks"
      loading={blocks}
      items={latestFirst(blocks.value, ({ created }) => created)}
      empty="No writes are blocked."
      search="Search by case or label"
      textOf={(block) => [selectorText(block.selector), ...casesOf(block).map(({ ref }) => ref)].join(" ")}
      columns={["Drops writes to", `Dated (${zoneName(utc)})`, "Case number", "Since", "#Action"]}
      cellsOf={(block) => [
        selectorText(block.selector),
        rangeText(block, utc),
        casesOf(block).map(({ id, ref }) => (
          <div key={id}>
            <a href={link("erase", { receipt: id })}>{ref}</a>
          </div>
        )),
        <time key="time">{dateText(block.created, utc)}</time>,
        <button key="lift" type="button" disabled={lifting.busy} onClick={() => lifting.ask(block)}>
          Lift…
        </button>,
      ]}
    >
      <Failure error={lifting.error} />
      {lifting.item && <Lifting block={lifting.item} onClose={lifting.close} />}
    </Listing>
  );
}
