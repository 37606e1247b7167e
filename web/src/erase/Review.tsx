import { useState } from "preact/hooks";
import { link } from "../lib/address";
import { count, counted, tickText, zoneName } from "../lib/format";
import { useAction } from "../lib/loading";
import { unescapeName } from "../lib/selector";
import { allTime } from "../lib/series";
import { Problem } from "../lib/server";
import { useSession } from "../lib/session";
import { Confirm } from "../parts/Confirm";
import { Download } from "../parts/Download";
import { Busy, Failure, Needs } from "../parts/Notices";
import { Tiles } from "../parts/Tiles";
import { type Preview, posting, type Receipt, type Request, rangeText, selectorText } from "./erasures";

interface Props {
  request: Request;
  preview: Preview;
  onAttributes: (attributes: boolean) => void;
}

/** More series than this are seldom one person's. */
const manySeries = 10_000;

function Names({ sample, total }: { sample: string[]; total: number }) {
  return (
    <ul class="names">
      {sample.map((name) => (
        <li key={name}>{unescapeName(name.replace(/\{\}$/, "").replace(/\.app=[^,}]*,?/, ""))}</li>
      ))}
      {total > sample.length && <li class="muted">and {count(total - sample.length)} more</li>}
    </ul>
  );
}

/** Offers the series that match only by attribute, which are left unless they are asked for. */
function ByAttribute({ request, preview, onAttributes }: Props) {
  return (
    <>
      <p class="notice">
        Series that match only by an attribute may hold other people’s points too, as a shared car’s do. The export has them in any case.
      </p>
      {!request.attributes && <Names sample={preview.byAttributeSample} total={preview.byAttribute} />}
      <label class="check">
        <input type="checkbox" checked={request.attributes ?? false} onChange={() => onAttributes(!request.attributes)} />
        <span>Also erase the {count(preview.byAttribute)} series matched by attribute, with all their points in the range.</span>
      </label>
    </>
  );
}

function Matches({ request, preview, onAttributes }: Props) {
  const { server, utc } = useSession();
  const { selector, start = allTime.start, end = allTime.end } = request;
  const time = (tick?: number) => (tick === undefined ? "–" : tickText(tick, utc).replace(/\.\d+$/, ""));
  const csv = (signal: AbortSignal) => server.form("fetch", { selector, start, end, format: "csv" }, signal);
  return (
    <section class="card stack">
      <h2>2. Check it, and export it if they asked for a copy</h2>
      <Tiles
        figures={[
          ["Series", count(preview.series)],
          ["Points", count(preview.points)],
          [`First (${zoneName(utc)})`, time(preview.first)],
          [`Last (${zoneName(utc)})`, time(preview.last)],
        ]}
      />
      {(preview.all || preview.series > manySeries) && (
        <p class="notice bad">
          {preview.wide ? `Take care: ${preview.wide}.` : "That is far more series than one person usually has."} If that is not meant,
          narrow the search with a label.
        </p>
      )}
      {preview.series === 0 && preview.byAttribute === 0 && (
        <p class="notice">
          Nothing matches. Check the spelling and the letter case. Erasing now would give a receipt that there was nothing.
        </p>
      )}
      <Names sample={preview.sample} total={preview.series} />
      {preview.byAttribute > 0 && <ByAttribute request={request} preview={preview} onAttributes={onAttributes} />}
      {preview.points > 0 && (
        <Needs scope="read" to="export the data">
          <div class="row">
            <Download label="Export as CSV" file="export.csv" get={csv} />
          </div>
        </Needs>
      )}
    </section>
  );
}

/** Shows what a request matches, and erases it once that is confirmed. */
export function Review({ request, preview, onAttributes }: Props) {
  const { server, utc } = useSession();
  const [ref, setRef] = useState("");
  const [block, setBlock] = useState(false);
  const [asking, setAsking] = useState(false);
  const erasing = useAction();
  const erase = async () => {
    try {
      const receipt = await server.json<Receipt>("erasures", posting({ ...request, ref: ref.trim(), block, all: preview.all }));
      location.hash = link("erase", { receipt: receipt.id });
    } catch (error) {
      if (!(error instanceof Problem && error.passing)) throw error;
      throw new Problem(error.message, "The erasure may have been recorded all the same: look under Receipts. Erasing again is safe.");
    }
  };
  return (
    <>
      <Matches request={request} preview={preview} onAttributes={onAttributes} />
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          setAsking(!erasing.busy);
        }}
      >
        <h2>3. Erase it</h2>
        <label class="field">
          Your case number. It stays in the receipt for good, so put no name in it.
          <input maxLength={256} placeholder="DSR-2031" value={ref} onInput={(event) => setRef(event.currentTarget.value)} />
        </label>
        <label class="check">
          <input type="checkbox" checked={block} onChange={() => setBlock(!block)} />
          <span>Also block what these devices send from now on. Otherwise one that is still switched on brings the series back.</span>
        </label>
        <div class="row">
          <button type="submit" class="danger">
            Erase {counted(preview.points, "point")}…
          </button>
          <Busy when={erasing.busy}>Erasing…</Busy>
        </div>
        <Failure error={erasing.error} />
      </form>
      {asking && (
        <Confirm
          title={preview.all ? "Erase all of this data?" : "Erase this data?"}
          verb="Erase"
          typed
          onClose={(confirmed) => {
            setAsking(false);
            if (confirmed) erasing.run(erase);
          }}
        >
          <p>
            {counted(preview.points, "point")} in {count(preview.series)} series match <code>{selectorText(request.selector)}</code>,{" "}
            {rangeText(request, utc)}. <strong>This cannot be undone.</strong>
          </p>
        </Confirm>
      )}
    </>
  );
}
