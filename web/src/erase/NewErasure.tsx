import { useState } from "preact/hooks";
import { link } from "../lib/address";
import { boundsOfDays, isBounded } from "../lib/days";
import { count, counted } from "../lib/format";
import { useAction, useLoading } from "../lib/loading";
import { Problem } from "../lib/problems";
import { posting, type Server } from "../lib/server";
import { useSession } from "../lib/session";
import { Confirm } from "../parts/Confirm";
import { Field, submitting } from "../parts/Fields";
import { Busy, Failure } from "../parts/Notices";
import { nobody, selectorOfWhose } from "../parts/Whose";
import { type Case, type Preview, type Receipt, requestOf, type Tally } from "./erasures";
import { Finder } from "./Finder";
import { Narrowed, PartText, Review } from "./Review";

/** How many points each part had just before it was exported, by its index. */
type Exported = Record<number, number>;

function previewOf(server: Server, found: Case, signal?: AbortSignal): Promise<Preview> {
  return server.json<Preview>("erasures", posting({ ...requestOf(found), dryRun: true }, signal));
}

function pointsByPart(counts: Tally & { parts?: Tally[] }): number[] {
  return (counts.parts ?? [counts]).map(({ points }) => points);
}

/** Returns how many more points the parts that were exported have now. */
function arrivedSince(exported: Exported, now: Preview | Receipt): number {
  return pointsByPart(now).reduce((sum, points, i) => sum + Math.max(0, points - (exported[i] ?? points)), 0);
}

function blockText({ parts }: Case): string {
  if (!parts.some(isBounded))
    return "Also block what these devices send from now on. Otherwise one that is still switched on brings the series back.";
  return "Also block points for these days that arrive later. Where days are given, points of other days are stored as before.";
}

interface AskingProps {
  found: Case;
  exported: Exported;
  /** Is given the count that was confirmed, if it was. */
  onClose: (confirmed?: Preview) => void;
}

/** Counts once more, since points may have come while the page was open. */
function Asking({ found, exported, onClose }: AskingProps) {
  const { server } = useSession();
  const { value: now, error, again, busy } = useLoading("", (signal) => previewOf(server, found, signal));
  const arrived = now ? arrivedSince(exported, now) : 0;
  return (
    <Confirm
      title={now?.all ? "Erase all of this data?" : "Erase this data?"}
      verb="Erase"
      typed
      waiting={!now}
      onClose={(yes) => onClose(yes ? now : undefined)}
    >
      <Busy when={busy}>Counting…</Busy>
      <Failure error={error} again={again} />
      {now && (
        <p>
          {counted(now.points, "point")} in {count(now.series)} series match now. <strong>This cannot be undone.</strong>
        </p>
      )}
      {found.parts.map((part, i) => (
        <PartText key={i} part={part} />
      ))}
      <Narrowed />
      {arrived > 0 && (
        <p class="notice warn" role="alert">
          {counted(arrived, "point has", "points have")} arrived since the export. To have them too, cancel and export again.
        </p>
      )}
    </Confirm>
  );
}

/** Whose data it is stays out of the address, and so out of the browser's history. */
export function NewErasure() {
  const { server, utc } = useSession();
  const [form, setForm] = useState([nobody]);
  // Any change of the form withdraws what was found, so that what is confirmed is what was counted.
  const [finding, setFinding] = useState<{ attributes: boolean } | null>(null);
  const [ref, setRef] = useState("");
  const [block, setBlock] = useState(false);
  const [asking, setAsking] = useState(false);
  const [exports, setExports] = useState<Record<string, Exported>>({});
  const erasing = useAction();

  const parts = finding && form.map((whose) => ({ selector: selectorOfWhose(whose), ...boundsOfDays(whose.days, utc) }));
  const found = parts && { parts, ...finding };
  const key = JSON.stringify(found);
  const counting = useLoading(found && key, (signal) => previewOf(server, found as Case, signal));
  const preview = counting.busy ? undefined : counting.value;
  const exported = exports[key] ?? {};

  const exportPart = async (index: number, get: () => Promise<Blob>) => {
    const points = pointsByPart(await previewOf(server, found as Case))[index] as number;
    const file = await get();
    setExports((before) => ({ ...before, [key]: { ...before[key], [index]: points } }));
    return file;
  };
  const erase = async (found: Case, { all }: Preview) => {
    try {
      const receipt = await server.json<Receipt>("erasures", posting({ ...requestOf(found), ref: ref.trim(), block, all }));
      const unexported = arrivedSince(exported, receipt);
      location.hash = link("erase", { receipt: receipt.id, unexported: unexported > 0 ? String(unexported) : null });
    } catch (error) {
      if (!(error instanceof Problem && error.passing)) throw error;
      throw new Problem(error.message, "The erasure may have been recorded all the same: look under Receipts. Erasing again is safe.");
    }
  };
  return (
    <>
      <fieldset class="stack" disabled={erasing.busy}>
        <Finder
          parts={form}
          onInput={(changed) => {
            setForm(changed);
            setFinding(null);
          }}
          onFind={() => {
            setFinding(finding ?? { attributes: false });
            counting.again();
          }}
        />
        <Busy when={counting.busy} stop={() => setFinding(null)}>
          Counting…
        </Busy>
        <Failure error={counting.error} again={counting.again} />
        {found && preview && (
          <>
            <Review found={found} preview={preview} onAttributes={(attributes) => setFinding({ attributes })} exportPart={exportPart} />
            <form class="card stack" onSubmit={submitting(() => setAsking(true))}>
              <h2>3. Erase it</h2>
              <Field
                label="Your case number. It stays in the receipt for good, so put no name in it."
                maxLength={256}
                placeholder="DSR-2031"
                value={ref}
                onInput={setRef}
              />
              <label class="check">
                <input type="checkbox" checked={block} onChange={() => setBlock(!block)} />
                <span>{blockText(found)}</span>
              </label>
              {preview.held && <p class="notice bad">This cannot be erased: {preview.held}.</p>}
              <div class="row">
                <button type="submit" class="danger" disabled={Boolean(preview.held)}>
                  Erase {counted(preview.points, "point")}…
                </button>
                <Busy when={erasing.busy}>Erasing…</Busy>
              </div>
            </form>
          </>
        )}
      </fieldset>
      <Failure error={erasing.error} />
      {asking && found && (
        <Asking
          found={found}
          exported={exported}
          onClose={(confirmed) => {
            setAsking(false);
            if (confirmed) erasing.run(() => erase(found, confirmed));
          }}
        />
      )}
    </>
  );
}
