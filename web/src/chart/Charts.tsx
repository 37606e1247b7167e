import { useMemo } from "preact/hooks";
import { counted, excerpt } from "../lib/format";
import { isNumber, type Series } from "../lib/series";
import { colourCount, coloursOf, eventColours } from "./colours";
import { Key } from "./Key";
import { type Line, lineOf, type Span, xOf } from "./lines";
import { Plot } from "./Plot";

interface Props {
  series: Series[];
  /** The times to show. Without it, those of the points. */
  span?: Span;
  /** Takes over zooming, which otherwise only magnifies what is there. */
  onZoom?: (span: Span) => void;
  /** Takes the place of the count of points. */
  note?: string;
}

/** Returns the times from the first point to the last, widened if they are the same. */
export function spanOf(all: Series[], plain = false): Span {
  const ends = all.flatMap(({ points }) => [points[0], points.at(-1)].flatMap((point) => (point ? xOf(point, plain) : [])));
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const margin = plain ? 1 : 30_000;
  return to - from < 1 ? [from - margin, to + margin] : [from, to];
}

interface Panel {
  name: string;
  events: boolean;
  lines: Line[];
  colours: string[];
}

/** Each class gets a panel of its own, since classes have their own units, and its events another. */
function panelsOf(all: Series[], plain: boolean): Panel[] {
  const colourOf = coloursOf(all);
  return [false, true].flatMap((events) => {
    const ofKind = all.map((series) => ({ ...series, points: series.points.filter(({ value }) => isNumber(value) !== events) }));
    const classes = Map.groupBy(
      ofKind.filter(({ points }) => points.length > 0),
      ({ name }) => name,
    );
    return [...classes].map(([name, some]) => ({
      name,
      events,
      lines: some.map((series) => lineOf(series, events, plain)),
      colours: some.map(colourOf),
    }));
  });
}

function summary(series: Series[]): string {
  const shown = series.reduce((sum, { points }) => sum + points.length, 0);
  const all = series.reduce((sum, { points, attributes }) => sum + Number(attributes[".outlined"] ?? points.length), 0);
  const units = new Set(series.map(({ attributes }) => attributes.unit));
  return [units.size === 1 && [...units][0], counted(all, "point") + (all > shown ? ", reduced for the chart" : "")]
    .filter(Boolean)
    .join(" · ");
}

function EventKey({ series }: { series: Series[] }) {
  const entries = [...eventColours(series)].map(([value, colour]): [string, string] => [excerpt(value, 40), colour]);
  return entries.length <= colourCount ? <Key entries={entries} /> : null;
}

/** Ticks within a few minutes of 1970 are a script's own numbering. */
const plainTicks = 1_000_000_000n;

export function Charts({ series, span, onZoom, note }: Props) {
  const plain = !onZoom && series.every(({ points }) => points.every(({ tick }) => -plainTicks < tick && tick < plainTicks));
  const panels = useMemo(() => panelsOf(series, plain), [series, plain]);
  return (
    <div class="stack">
      {panels.map(({ name, ...panel }) => {
        const shown = panel.lines.map((line) => line.series);
        return (
          <figure key={`${panel.events} ${name}`} class="card panel">
            <figcaption>
              <b>{name || "(no name)"}</b> <span class="muted">{note ?? summary(shown)}</span>
            </figcaption>
            {panel.events && <EventKey series={shown} />}
            <Plot {...panel} span={span ?? spanOf(series, plain)} onZoom={onZoom} plain={plain} />
          </figure>
        );
      })}
    </div>
  );
}
