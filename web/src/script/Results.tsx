import { useMemo, useRef, useState } from "preact/hooks";
import { Charts } from "../chart/Charts";
import { pictureOf } from "../chart/picture";
import { Track } from "../chart/Track";
import { csvOfRows, csvOfSeries } from "../lib/csv";
import { count, counted, excerpt } from "../lib/format";
import { layOut } from "../lib/json";
import { hasPositions, isNumber, type Series } from "../lib/series";
import { Choice } from "../parts/Choice";
import { Download } from "../parts/Download";
import { PointTable, pageRows, rowsOf } from "../parts/PointTable";
import { Table } from "../parts/Table";
import { type Outcome, tooLargeText } from "./queries";
import { type Item, type Parts, partsOf, pathText } from "./stack";

const [maxCharted, firstImages, maxJSONChars] = [40, 20, 200_000];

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

/** Returns the first of some items, and a button that shows more. */
function useFirst(items: Item[], step: number) {
  const [most, setMost] = useState(step);
  const more = most < items.length && (
    <p class="row muted steps-on">
      These are {count(most)} of {count(items.length)}.
      <button type="button" onClick={() => setMost(most + step)}>
        Show more
      </button>
    </p>
  );
  return [items.slice(0, most), more] as const;
}

function Images({ images }: { images: Item[] }) {
  const [shown, more] = useFirst(images, firstImages);
  return (
    <div class="card stack">
      <div class="images">
        {shown.map((image, i) => (
          <figure key={i}>
            <img src={String(image.value)} alt={`Drawing ${i + 1} of ${images.length}`} />
            <figcaption class="muted">{pathText(image)}</figcaption>
          </figure>
        ))}
      </div>
      {more}
    </div>
  );
}

function Values({ title, items }: { title: string; items: Item[] }) {
  const [shown, more] = useFirst(items, pageRows);
  const rows = shown.map((item) => [pathText(item), <code key="value">{excerpt(layOut(item.value), 2000)}</code>]);
  return (
    <div class="card stack">
      <h2>{title}</h2>
      <Table label={title} columns={["Level", "Value"]} rows={rows} />
      {more}
    </div>
  );
}

/** Has the points, or without any the other values. */
function csvOf({ series, others }: Parts): Blob {
  if (series.length > 0) return csvOfSeries(series);
  const cellOf = (value: unknown) => (isNumber(value) || typeof value === "string" ? value : layOut(value));
  return csvOfRows([["level", "value"], ...others.map((item) => [pathText(item), cellOf(item.value)])]);
}

/** Says what a view leaves to the others. */
function elsewhere(as: string, { series, images }: Parts): string[] {
  const isDrawing = as === "Chart" || as === "Track";
  return [
    as === "Image" && series.length > 0 && `The result also has ${count(series.length)} series: see Chart or Table.`,
    as !== "Image" && as !== "JSON" && images.length > 0 && `The result also has ${counted(images.length, "image")}: see Image.`,
    isDrawing &&
      series.length > maxCharted &&
      `These are the first ${maxCharted} of ${count(series.length)} series. The table has them all.`,
  ].filter((note) => note !== false);
}

/** Reports whether a result is series that all have one point, at the same time, which make no line. */
function isOneMoment({ series, images }: Parts): boolean {
  const tick = series[0]?.points[0]?.tick;
  return series.length > 1 && images.length === 0 && series.every(({ points }) => points.length === 1 && points[0]?.tick === tick);
}

/** Must be mounted anew for each outcome. */
export function Results({ outcome }: { outcome: Outcome }) {
  const { body, stack, note, warnings = [], span } = outcome;
  const charts = useRef<HTMLDivElement>(null);
  const parts = useMemo(() => partsOf(stack ?? []), [stack]);
  const { series, images, others } = parts;
  const charted = useMemo(() => series.slice(0, maxCharted), [series]);
  const offered = { Image: images.length > 0, Chart: charted.length > 0, Track: charted.some(hasPositions), JSON: true, Table: true };
  const views = Object.entries(offered).flatMap(([name, on]): [string, string][] => (on ? [[name, name]] : []));
  const [as, setAs] = useState(isOneMoment(parts) ? "Table" : (views[0]?.[0] as string));
  const json = useMemo(() => (as === "JSON" && stack ? layOut(stack) : ""), [as, stack]);
  return (
    <section class="stack" aria-label="Result">
      <div class="row between">
        <div class="row">
          {stack && <Choice label="Show as" options={views} value={as} onChange={setAs} />}
          <span class="muted" role="status">
            {note}
          </span>
        </div>
        <div class="row">
          <Download label="Download JSON" file="result.json" get={async () => body} />
          {series.length + others.length > 0 && <Download label="CSV" file="result.csv" get={async () => csvOf(parts)} />}
          {as === "Chart" && <Download label="PNG" file="result.png" get={() => pictureOf(charts.current as HTMLElement)} />}
        </div>
      </div>
      {[...(stack ? [] : [tooLargeText(outcome)]), ...warnings, ...elsewhere(as, parts)].map((text) => (
        <p key={text} class="notice">
          {text}
        </p>
      ))}
      {as === "Image" && <Images images={images} />}
      {as === "Chart" && (
        <div ref={charts}>
          <Charts series={charted} span={span} />
        </div>
      )}
      {as === "Track" && <Track series={charted} />}
      {as === "Table" && series.length > 0 && <SeriesTable series={series} />}
      {as !== "JSON" && others.length > 0 && (
        <Values title={series.length + images.length > 0 ? "Also in the result" : "The result"} items={others} />
      )}
      {json && <pre class="card">{json.length > maxJSONChars ? `${excerpt(json, maxJSONChars)}\nThe download has the rest.` : json}</pre>}
    </section>
  );
}
