import { change } from "../lib/address";
import { useLoading } from "../lib/loading";
import { hasPositions } from "../lib/series";
import { useSession } from "../lib/session";
import { Charts, spanOf } from "../parts/Charts";
import { Choice } from "../parts/Choice";
import { Download } from "../parts/Download";
import { Busy, Failure } from "../parts/Notices";
import { Track } from "../parts/Track";
import { PagedTable } from "./PagedTable";
import { fetchSeries, livePause } from "./points";
import { RangePicker } from "./RangePicker";
import { boundsOf, rangeOf, spanAt, viewOf } from "./range";

/** The server reduces each series to about four points for each pixel, or fewer if there are many series. */
function outlineFor(series: number): number {
  return Math.max(1000, Math.min(8000, Math.floor(48_000 / series)));
}

/** Shows the series that are picked. */
export function Picked({ ids, view }: { ids: string[]; view: URLSearchParams }) {
  const { server } = useSession();
  const range = rangeOf(view);
  const live = view.has("live") && typeof range === "string";
  const as = ["track", "table"].find((name) => name === view.get("as")) ?? "chart";
  const key = `${ids} ${range}`;
  const outline = useLoading(
    ids.length > 0 ? `${key} ${live}` : null,
    async (signal) => {
      const span = spanAt(range, server.now());
      const series = await fetchSeries(server, ids, { ...boundsOf(span), outline: outlineFor(ids.length) }, signal);
      return { series, span: span ?? (series.length > 0 ? spanOf(series) : undefined) };
    },
    () => live && livePause,
  );
  const { series, span } = outline.value ?? {};
  const views: [string, string][] = [["chart", "Chart"]];
  if (as === "track" || series?.some(hasPositions)) views.push(["track", "Track"]);
  views.push(["table", "Table"]);
  const csv = (signal: AbortSignal) =>
    server.form("fetch", { uuid: ids.join(","), format: "csv", ...boundsOf(spanAt(range, server.now())) }, signal);

  return (
    <section class="stack" aria-label="Points">
      <div class="row between">
        <RangePicker range={range} shown={typeof range === "string" ? span : range} live={live} />
        <div class="row">
          <Choice label="Show as" options={views} value={as} onChange={(name) => change({ as: name === "chart" ? null : name })} />
          {ids.length > 0 && <Download label="Download CSV" file="weft.csv" get={csv} />}
        </div>
      </div>
      <Failure error={outline.error} again={outline.again} />
      <div class="floating">
        <Busy when={outline.busy}>Fetching points…</Busy>
      </div>
      {ids.length === 0 && <p class="card empty">Tick a series to see its points.</p>}
      {series?.length === 0 && (
        <p class="card empty">
          {live ? "No points in this range yet. New ones show as they arrive. " : "These series have no points in this range. "}
          {range !== "all" && (
            <button type="button" class="link" onClick={() => change({ ...viewOf("all"), live: null })}>
              Show all time
            </button>
          )}
        </p>
      )}
      {series && series.length > 0 && (
        <div class="stack" aria-busy={outline.busy}>
          {as === "chart" && <Charts series={series} span={span} onZoom={(zoomed) => change(viewOf(zoomed))} />}
          {as === "chart" && <p class="muted">Drag across a chart to zoom in; Back undoes it. The table and the CSV have every point.</p>}
          {as === "track" && <Track series={series} />}
          {as === "table" && <PagedTable key={key} ids={ids} range={range} live={live} />}
        </div>
      )}
    </section>
  );
}
