import { useEffect, useMemo, useRef } from "preact/hooks";
import uPlot from "uplot";
import { counted, excerpt } from "../lib/format";
import { isNumber, labelText, type Series } from "../lib/series";
import { useSession } from "../lib/session";
import { Key } from "./Key";
import { colours, dataOf, eventColours, type Look, optionsOf, type Span, xOf } from "./plot";

interface Props {
  series: Series[];
  /** The times to show. Without it, those of the points. */
  span?: Span;
  /** Takes over zooming, which otherwise only magnifies what is there. */
  onZoom?: (span: Span) => void;
}

function Plot({ series, span, onZoom, events, plain }: Props & { span: Span; events: boolean; plain: boolean }) {
  const { utc, dark } = useSession();
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef({ series, onZoom });
  latest.current = { series, onZoom };
  const names = JSON.stringify(series.map(labelText));
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new look makes a new plot, which other names or colours need too
  const look: Look = useMemo(() => ({ utc, plain, events }), [utc, plain, events, names, dark]);

  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const options = optionsOf(() => latest.current.series, look, element.clientWidth);
    if (latest.current.onZoom)
      options.cursor = { ...options.cursor, drag: { ...options.cursor?.drag, setScale: false }, bind: { dblclick: () => null } };
    const made = new uPlot(options, dataOf(latest.current.series, look), element);
    made.hooks.setSelect = [
      ({ select, cursor }) => {
        if (select.width <= 0 || !latest.current.onZoom) return;
        if (cursor.event) latest.current.onZoom([made.posToVal(select.left, "x"), made.posToVal(select.left + select.width, "x")]);
        made.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      },
    ];
    const resized = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: made.height }));
    resized.observe(element);
    plot.current = made;
    return () => {
      resized.disconnect();
      made.destroy();
    };
  }, [look]);

  const [min, max] = span;
  useEffect(() => {
    plot.current?.batch(() => {
      plot.current?.setData(dataOf(series, look), false);
      plot.current?.setScale("x", { min, max });
    });
    plot.current?.setLegend({});
  }, [series, look, min, max]);
  return <div ref={box} class="plot" />;
}

/** Returns the times from the first point to the last, widened if they are the same. */
export function spanOf(all: Series[], plain = false): Span {
  const ends = all.flatMap(({ points }) => [points[0], points.at(-1)].flatMap((point) => (point ? xOf(point, { plain }) : [])));
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const margin = plain ? 1 : 30_000;
  return to - from < 1 ? [from - margin, to + margin] : [from, to];
}

/** Each class gets a panel of its own, since classes have their own units, and its events another. */
function panelsOf(all: Series[]): [string, { name: string; events: boolean; series: Series[] }][] {
  const panels = new Map<string, { name: string; events: boolean; series: Series[] }>();
  for (const series of all) {
    for (const events of [false, true]) {
      const points = series.points.filter(({ value }) => isNumber(value) !== events);
      if (points.length === 0) continue;
      const key = `${events} ${series.name}`;
      const panel = panels.get(key) ?? { name: series.name, events, series: [] };
      panel.series.push({ ...series, points });
      panels.set(key, panel);
    }
  }
  return [...panels].sort(([, a], [, b]) => Number(a.events) - Number(b.events));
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
  return entries.length <= colours ? <Key entries={entries} /> : null;
}

/** Ticks within a few minutes of 1970 are a script's own numbering. */
const plainTicks = 1_000_000_000n;

/** note takes the place of the count of points. */
export function Charts({ series, span, onZoom, note }: Props & { note?: string }) {
  const panels = useMemo(() => panelsOf(series), [series]);
  const plain = !onZoom && series.every(({ points }) => points.every(({ tick }) => -plainTicks < tick && tick < plainTicks));
  return (
    <div class="stack">
      {panels.map(([key, panel]) => (
        <figure key={key} class="card panel">
          <figcaption>
            <b>{panel.name || "(no name)"}</b> <span class="muted">{note ?? summary(panel.series)}</span>
          </figcaption>
          {panel.events && <EventKey series={panel.series} />}
          <Plot {...panel} span={span ?? spanOf(series, plain)} onZoom={onZoom} plain={plain} />
        </figure>
      ))}
    </div>
  );
}
