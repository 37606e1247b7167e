import uPlot from "uplot";
import { excerpt, tickText } from "../lib/format";
import { isNumber, labelText, type Point, type Series } from "../lib/series";

/** Milliseconds since 1970. */
export type Span = [from: number, to: number];

export interface Look {
  utc: boolean;
  /** The ticks are plain numbers, not times. */
  plain: boolean;
  /** Values are events, drawn in a lane for each series. */
  events: boolean;
}

export const colours = 8;
const laneHeight = 30;
const axisWidth = 64;
const font = "12px system-ui, sans-serif";

export function colourName(index: number): string {
  return `--series-${index % colours}`;
}

function themed(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** For each least step in milliseconds: a label, then what a new year, month, day, hour, minute or second adds. */
const day = "\n{YYYY}-{MM}-{DD}";
const timeLabels = [
  [365 * 864e5, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 864e5, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [864e5, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
  [60e3, "{HH}:{mm}", day, null, day, null, null, null, 1],
  [1e3, "{HH}:{mm}:{ss}", day, null, day, null, null, null, 1],
  [1, "{mm}:{ss}.{fff}", day, null, day, null, null, null, 1],
];

function axisNumber(n: number): string {
  const size = Math.abs(n);
  if (size >= 1e15 || (size < 1e-4 && size > 0)) return Number(n.toPrecision(6)).toExponential();
  return n.toLocaleString("en", { notation: size >= 1e6 ? "compact" : "standard", maximumSignificantDigits: 12 });
}

export function xOf(point: Point, look: Pick<Look, "plain">): number {
  return Number(point.tick) / (look.plain ? 1 : 1000);
}

/** Lines the series up on one axis. An event is given as its index among the series' points. */
export function dataOf(all: Series[], look: Look): uPlot.AlignedData {
  const yOf = ({ value }: Point, i: number) => {
    if (look.events) return i;
    return isNumber(value) && Number.isFinite(Number(value)) ? Number(value) : null;
  };
  return uPlot.join(all.map(({ points }) => [points.map((point) => xOf(point, look)), points.map(yOf)]));
}

/** Gives each value of some events a colour, of which false has none. */
export function eventColours(all: Series[]): Map<string, string> {
  const values = [...new Set(all.flatMap(({ points }) => points.map(({ value }) => String(value))))].sort().reverse();
  return new Map(values.map((value, i) => [value, value === "false" ? "--muted" : colourName(i)]));
}

/** Draws each run of one value as a band, from its first point to the next that differs. */
function drawLanes(plot: uPlot, all: Series[], look: Look): void {
  const { ctx, bbox } = plot;
  const ratio = devicePixelRatio;
  const style = getComputedStyle(document.documentElement);
  const ink = style.getPropertyValue("--text");
  const colourOf = new Map([...eventColours(all)].map(([value, name]) => [value, style.getPropertyValue(name)]));
  ctx.save();
  Object.assign(ctx, { font: font.replace("12", String(12 * ratio)), textAlign: "left", textBaseline: "middle", fillStyle: ink });
  for (let lane = 0; lane < all.length && all.length > 1; lane++) {
    ctx.fillText(String(lane + 1), bbox.left - 22 * ratio, bbox.top + ((lane + 0.5) * bbox.height) / all.length);
  }
  ctx.beginPath();
  ctx.rect(bbox.left - ratio, bbox.top, bbox.width + 3 * ratio, bbox.height);
  ctx.clip();
  all.forEach(({ points }, lane) => {
    const [top, height] = [bbox.top + ((lane + 0.12) * bbox.height) / all.length, (0.76 * bbox.height) / all.length];
    const starts = points.filter((point, i) => point.value !== points[i - 1]?.value);
    starts.forEach((point, i) => {
      const [left = 0, right = 0] = [point, starts[i + 1] ?? (points.at(-1) as Point)].map((end) =>
        plot.valToPos(xOf(end, look), "x", true),
      );
      const text = excerpt(String(point.value), 60);
      Object.assign(ctx, { fillStyle: colourOf.get(String(point.value)), globalAlpha: 0.3 });
      ctx.fillRect(left, top, right - left, height);
      ctx.globalAlpha = 1;
      ctx.fillRect(left, top, 1.5 * ratio, height);
      const textLeft = Math.max(left, bbox.left) + 5 * ratio;
      if (right - textLeft > 20 * ratio && ctx.measureText(text).width < right - textLeft) {
        ctx.fillStyle = ink;
        ctx.fillText(text, textLeft, top + height / 2);
      }
    });
  });
  ctx.restore();
}

function heightOf(series: number, look: Look): number {
  return look.events ? 62 + laneHeight * series : 230;
}

/** current returns the series as they are now, which have the same names as long as the plot lives. */
export function optionsOf(current: () => Series[], look: Look, width: number): uPlot.Options {
  const axis = { stroke: themed("--muted"), font, grid: { stroke: themed("--grid"), width: 1 }, ticks: { show: false } };
  const lanes = current().length;
  /** The legend shows the value under the cursor, or else the last before it. */
  const legendValue = (i: number) => (plot: uPlot, _: number | null, __: number, at: number | null) => {
    const x = at === null ? Number.POSITIVE_INFINITY : (plot.data[0][at] as number);
    const point = current()[i]?.points.findLast((point) => xOf(point, look) <= x);
    return point ? excerpt(String(point.value), 120) : "–";
  };
  const lineOf = (series: Series, i: number): uPlot.Series => ({
    label: (look.events && lanes > 1 ? `${i + 1}. ` : "") + (excerpt(labelText(series), 120) || "value"),
    value: legendValue(i),
    ...(look.events
      ? { paths: () => null, points: { show: false }, width: 0 }
      : {
          stroke: themed(colourName(i)),
          width: 1.25,
          points: { size: 5, fill: themed(colourName(i)), show: () => (current()[i]?.points.length ?? 0) <= 100 },
        }),
  });
  return {
    width,
    height: heightOf(lanes, look),
    ms: 1,
    padding: [10, 24, 0, 0],
    tzDate: (ms) => (look.utc ? uPlot.tzDate(new Date(ms), "Etc/UTC") : new Date(ms)),
    scales: { x: { time: !look.plain }, y: look.events ? { range: [0, 1] } : {} },
    series: [
      { label: look.plain ? "Tick" : "Time", value: (_, x) => (x === null ? "latest" : look.plain ? x : tickText(x * 1000, look.utc)) },
      ...current().map(lineOf),
    ],
    axes: [
      { ...axis, space: 90, size: 46, ...(!look.plain && { values: timeLabels }) },
      look.events
        ? { ...axis, size: axisWidth, splits: () => [] }
        : {
            ...axis,
            values: (_, at) => at.map(axisNumber),
            size: (_, texts) => Math.max(axisWidth, ...(texts ?? []).map((text) => 12 + 7 * text.length)),
          },
    ],
    cursor: { y: false, points: { show: look.events ? false : undefined }, sync: { key: "weft" }, drag: { x: true, y: false, dist: 4 } },
    hooks: { draw: look.events ? [(plot) => drawLanes(plot, current(), look)] : [] },
  };
}
