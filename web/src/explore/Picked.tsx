import { useRef } from "preact/hooks";
import { Charts, spanOf } from "../chart/Charts";
import { pictureOf } from "../chart/picture";
import { Track } from "../chart/Track";
import { change } from "../lib/address";
import { useLoading } from "../lib/loading";
import { fullName, hasPositions, type Series } from "../lib/series";
import { useSession } from "../lib/session";
import { Age } from "../parts/Age";
import { Choice } from "../parts/Choice";
import { Download } from "../parts/Download";
import { Busy, Failure } from "../parts/Notices";
import { PagedTable } from "./PagedTable";
import { Pointless } from "./Pointless";
import { fetchOutlines, fetchSeries, livePause } from "./points";
import { RangePicker } from "./RangePicker";
import { boundsOf, rangeOf, spanAt, viewOf } from "./range";

/** The most positions of one track, and of all together. */
const [maxTrackPoints, maxTracksPoints] = [20_000, 60_000];

interface Props {
  ids: string[];
  /** Those of them whose names are known. */
  picked: Series[];
  view: URLSearchParams;
}

/** Shows the series that are picked. The table and the CSV are of the very times that the chart was fetched for. */
export function Picked({ ids, picked, view }: Props) {
  const { server } = useSession();
  const charts = useRef<HTMLDivElement>(null);
  const range = rangeOf(view);
  const live = view.has("live") && typeof range === "string";
  const as = ["track", "table"].find((name) => name === view.get("as")) ?? "chart";
  const key = `${ids} ${range}`;
  const shown = useLoading(
    ids.length > 0 ? `${key} ${live} ${as === "track"}` : null,
    async (signal) => {
      const asked = spanAt(range, server.now());
      const series = await fetchOutlines(server, ids, boundsOf(asked), signal);
      const placed = as === "track" ? series.filter(hasPositions).length : 0;
      const outline = Math.min(maxTrackPoints, Math.floor(maxTracksPoints / placed));
      const tracks = placed > 0 ? await fetchSeries(server, ids, { ...boundsOf(asked), outline, track: "true" }, signal) : series;
      return { key, ids, asked, series, tracks, span: asked ?? (series.length > 0 ? spanOf(series) : undefined) };
    },
    () => live && livePause,
  );
  const { series, span } = shown.value ?? {};
  const views: [string, string][] = [["chart", "Chart"]];
  if (as === "track" || series?.some(hasPositions)) views.push(["track", "Track"]);
  views.push(["table", "Table"]);
  const csv = (signal: AbortSignal) =>
    server.form("fetch", { uuid: shown.value?.ids.join(","), format: "csv", ...boundsOf(shown.value?.asked) }, signal);
  const withPoints = new Set(series?.map(fullName));
  const pointless = series && !shown.busy ? picked.filter((one) => !withPoints.has(fullName(one))) : [];
  const hasPoints = withPoints.size > 0;

  return (
    <section class="stack" aria-label="Points">
      <div class="row between">
        <RangePicker range={range} shown={typeof range === "string" ? span : range} live={live} stale={Boolean(shown.error)} />
        <div class="row">
          <Choice label="Show as" options={views} value={as} onChange={(name) => change({ as: name === "chart" ? null : name })} />
          {hasPoints && <Download label="Download CSV" file="weft.csv" get={csv} />}
          {hasPoints && as === "chart" && <Download label="PNG" file="weft.png" get={() => pictureOf(charts.current as HTMLElement)} />}
        </div>
      </div>
      <Failure error={shown.error} again={shown.again} />
      <div class="floating">
        <Busy when={shown.busy}>Fetching points…</Busy>
      </div>
      {ids.length === 0 && <p class="card empty">Tick a series to see its points.</p>}
      {pointless.length > 0 && <Pointless series={pointless} live={live} />}
      {series && !hasPoints && picked.length === 0 && !shown.busy && <p class="card empty">The ticked series are gone.</p>}
      {shown.value && hasPoints && (
        <div class="stack" aria-busy={shown.busy}>
          <div class="row between">
            <span class="muted">
              {as === "chart" && "Drag across a chart to zoom in; Back undoes it. The table and the CSV have every point."}
            </span>
            <Age of={shown} />
          </div>
          {as === "chart" && (
            <div ref={charts}>
              <Charts series={shown.value.series} span={span} onZoom={(zoomed) => change(viewOf(zoomed))} />
            </div>
          )}
          {as === "track" && !shown.busy && <Track series={shown.value.tracks} charted={shown.value.series} />}
          {as === "table" && <PagedTable key={shown.value.key} ids={shown.value.ids} span={shown.value.asked} />}
        </div>
      )}
    </section>
  );
}
