import { useMemo, useState } from "preact/hooks";
import { bytes, count, counted, excerpt } from "../lib/format";
import { layOut } from "../lib/json";
import { hasPositions, isSeries, type Series, seriesOf } from "../lib/series";
import { Charts } from "../parts/Charts";
import { Choice } from "../parts/Choice";
import { Download } from "../parts/Download";
import { PointTable, pageRows, rowsOf } from "../parts/PointTable";
import { Table } from "../parts/Table";
import { Track } from "../parts/Track";

/** A larger reply would freeze the page, so it is only offered as a file. */
export const maxShownBytes = 8 << 20;
const [maxCharted, maxImages, maxJSONChars] = [40, 20, 200_000];

export interface Outcome {
  body: Blob;
  headers: Headers;
  /** The top first. It is absent if the reply is too large. */
  stack?: unknown[];
}

/** Finds the series and the images on the stack, at any depth. */
function gather(value: unknown, found: { series: Series[]; images: string[] }) {
  if (isSeries(value)) found.series.push(seriesOf(value));
  else if (typeof value === "string" && /^data:image\/(png|jpeg|gif);base64,/.test(value)) found.images.push(value);
  else if (value instanceof Object) for (const inner of Object.values(value)) gather(inner, found);
  return found;
}

function SeriesTable({ series }: { series: Series[] }) {
  const rows = useMemo(() => rowsOf(series), [series]);
  const [first, setFirst] = useState(0);
  return (
    <PointTable
      rows={rows.slice(first, first + pageRows)}
      newer={first > 0 ? () => setFirst(first - pageRows) : undefined}
      older={first + pageRows < rows.length ? () => setFirst(first + pageRows) : undefined}
    />
  );
}

function StackTable({ stack }: { stack: unknown[] }) {
  const rows = stack.slice(0, pageRows).map((value, i) => [i + 1, <code key="value">{excerpt(layOut(value), 2000)}</code>]);
  return (
    <div class="card stack">
      <Table label="The stack" columns={["Level", "Value"]} rows={rows} />
      {stack.length > pageRows && (
        <p class="muted">
          These are the top {pageRows} levels of {count(stack.length)}.
        </p>
      )}
    </div>
  );
}

/** Must be mounted anew for each outcome. */
export function Results({ body, headers, stack }: Outcome) {
  const { series, images } = useMemo(() => gather(stack, { series: [], images: [] }), [stack]);
  const charted = useMemo(() => series.filter(({ points }) => points.length > 0).slice(0, maxCharted), [series]);
  const offered = { Image: images.length > 0, Chart: charted.length > 0, Track: charted.some(hasPositions), JSON: true, Table: true };
  const views = Object.entries(offered).flatMap(([name, on]): [string, string][] => (on ? [[name, name]] : []));
  const [as, setAs] = useState(views[0]?.[0] as string);
  const json = useMemo(() => (as === "JSON" && stack ? layOut(stack) : ""), [as, stack]);
  const number = (name: string) => Number(headers.get(`X-Warp10-${name}`));
  return (
    <section class="stack" aria-label="Result">
      <div class="row between">
        <div class="row">
          {stack && <Choice label="Show as" options={views} value={as} onChange={setAs} />}
          <span class="muted" role="status">
            {(number("Elapsed") / 1e6).toFixed(1)} ms · {counted(number("Ops"), "operation")} · {counted(number("Fetched"), "point")}{" "}
            fetched
          </span>
        </div>
        <Download label="Download JSON" file="result.json" get={async () => body} />
      </div>
      {!stack && (
        <p class="notice">The result is {bytes(body.size)}, too large to show. Download it, or make it smaller with BUCKETIZE or LTTB.</p>
      )}
      {as === "Image" && (
        <div class="card images">
          {images.slice(0, maxImages).map((image, i) => (
            <img key={i} src={image} alt={`Drawing ${i + 1} of ${images.length}`} />
          ))}
        </div>
      )}
      {(as === "Chart" || as === "Track") && series.length > maxCharted && (
        <p class="notice">
          These are the first {maxCharted} of {count(series.length)} series. The table has them all.
        </p>
      )}
      {as === "Chart" && <Charts series={charted} />}
      {as === "Track" && <Track series={charted} />}
      {as === "Table" && stack && (charted.length > 0 ? <SeriesTable series={series} /> : <StackTable stack={stack} />)}
      {json && <pre class="card">{json.length > maxJSONChars ? `${excerpt(json, maxJSONChars)}\nThe download has the rest.` : json}</pre>}
    </section>
  );
}
