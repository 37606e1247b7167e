import { useState } from "preact/hooks";
import { type Bounds, boundsOfDays, rangeText } from "../lib/days";
import { count, dateText, zoneName } from "../lib/format";
import { useAction, useLoading } from "../lib/loading";
import { selectorText } from "../lib/selector";
import { posting } from "../lib/server";
import { useSession } from "../lib/session";
import { Confirm, useConfirmed } from "../parts/Confirm";
import { Field, submitting } from "../parts/Fields";
import { Listing, latestFirst, listingPause } from "../parts/Listing";
import { Busy, Failure, Needs } from "../parts/Notices";
import { nobody, selectorOfWhose, WhoseFields } from "../parts/Whose";

interface Hold extends Bounds {
  id: string;
  ref: string;
  selector: string;
  created: string;
}

function heldText({ selector }: Hold): string {
  return selector ? selectorText(selector) : "not known: only a ledger has brought this hold";
}

function NewHold({ onAdded }: { onAdded: () => void }) {
  const { server, utc } = useSession();
  const [whose, setWhose] = useState(nobody);
  const [ref, setRef] = useState("");
  const [added, setAdded] = useState<{ ref: string; series: number } | null>(null);
  const adding = useAction();
  const add = async () => {
    setAdded(null);
    setAdded(await server.json("holds", posting({ selector: selectorOfWhose(whose), ...boundsOfDays(whose.days, utc), ref: ref.trim() })));
    setWhose(nobody);
    setRef("");
    onAdded();
  };
  return (
    <form class="card stack" onSubmit={submitting(() => adding.run(add))}>
      <h2>Keep data from erasures, deletes and retention</h2>
      <WhoseFields whose={whose} onInput={setWhose} />
      <Field
        label="Your case number. Those whom the hold stops see it, so put no name in it."
        required
        maxLength={256}
        value={ref}
        onInput={setRef}
      />
      <div class="row">
        <button type="submit" class="primary">
          Hold
        </button>
        <span class="muted">Days are in {zoneName(utc)}. A hold does not stop a write from replacing a point.</span>
        <Busy when={adding.busy}>Holding…</Busy>
      </div>
      <Failure error={adding.error} />
      {added && (
        <p class={added.series > 0 ? "notice good" : "notice warn"} role="status">
          {added.ref} holds {added.series > 0 ? `${count(added.series)} series` : "no series yet"}, and any that come to match.
        </p>
      )}
    </form>
  );
}

function HoldsInForce() {
  const { server, utc } = useSession();
  const holds = useLoading(
    "",
    (signal) => server.json<Hold[]>("holds", { signal }),
    () => listingPause,
  );
  const lifting = useConfirmed(async ({ id }: Hold) => {
    await server.send(`holds/${id}`, { method: "DELETE" });
    holds.again();
  });
  return (
    <>
      <NewHold onAdded={holds.again} />
      <Listing
        title="In force"
        loading={holds}
        items={latestFirst(holds.value, ({ created }) => created)}
        empty="Nothing is held."
        search="Search by case or label"
        textOf={(hold) => `${hold.ref} ${hold.id} ${heldText(hold)}`}
        columns={["Case number", "Holds", `Dated (${zoneName(utc)})`, "Since", "#Action"]}
        cellsOf={(hold) => [
          hold.ref,
          heldText(hold),
          rangeText(hold, utc),
          <time key="time">{dateText(hold.created, utc)}</time>,
          <button key="lift" type="button" disabled={lifting.busy} onClick={() => lifting.ask(hold)}>
            Lift…
          </button>,
        ]}
      >
        <Failure error={lifting.error} />
      </Listing>
      {lifting.item && (
        <Confirm title={`Lift ${lifting.item.ref}?`} verb="Lift" typed onClose={lifting.close}>
          <p>
            Unless another hold covers it, <code>{heldText(lifting.item)}</code> can then be erased, and retention deletes what has expired
            of it. <strong>That cannot be undone.</strong>
          </p>
        </Confirm>
      )}
    </>
  );
}

export function Holds() {
  return (
    <div class="stack narrow">
      <h1>Legal holds</h1>
      <Needs scope="hold" to="see and place holds">
        <HoldsInForce />
      </Needs>
    </div>
  );
}
