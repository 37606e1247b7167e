import uPlot from "uplot";
import { isNumber } from "../lib/series";
import { colourValue } from "./colours";
import { drawLanes } from "./lanes";
import { gapsOf, indexAt, isJoined, type Line } from "./lines";

export interface Look {
  utc: boolean;
  /** The ticks are plain numbers, not times. */
  plain: boolean;
  /** Values are events, drawn in a lane for each series. */
  events: boolean;
  /** The CSS variable of each line. */
  colours: string[];
}

/** Where the pointer is along the axis, and how far from there a point still counts as under it. */
export interface Cursor {
  x: number;
  reach: number;
}

const laneHeight = 30;
const axisWidth = 64;
const reachPixels = 6;
/** A line with no more points than this has a dot on each. */
const dottedPoints = 100;
const font = "12px system-ui, sans-serif";

function themed(name: string): () => string {
  return () => colourValue(name);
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

/** Lines the series up on one axis. A value that cannot be drawn breaks its line. */
export function dataOf(lines: Line[]): uPlot.AlignedData {
  const tables = lines.map(({ xs, series }): uPlot.AlignedData => {
    return [xs, series.points.map(({ value }) => (isNumber(value) && Number.isFinite(Number(value)) ? Number(value) : null))];
  });
  const widenBreaks = 2;
  return uPlot.join(
    tables,
    lines.map(() => [widenBreaks, widenBreaks]),
  );
}

export function cursorOf(plot: uPlot): Cursor | undefined {
  const { left = -1 } = plot.cursor;
  if (left < 0) return undefined;
  const x = plot.posToVal(left, "x");
  return { x, reach: plot.posToVal(left + reachPixels, "x") - x };
}

/** Returns where the points that no line reaches are among the plot's data, or null for all of them. */
function dotsOf(plot: uPlot, line: Line): number[] | null {
  if (line.xs.length <= dottedPoints) return null;
  return line.xs.flatMap((x, i) => (isJoined(line, i - 1) || isJoined(line, i) ? [] : plot.valToIdx(x)));
}

function strokeOf(colour: string, current: () => Line): uPlot.Series {
  return {
    stroke: themed(colour),
    width: 1.25,
    gaps: (plot, _series, _first, _last, breaks) => {
      const pixels = gapsOf(current()).map(([from, to]): [number, number] => [
        plot.valToPos(from, "x", true),
        plot.valToPos(to, "x", true),
      ]);
      return [...breaks, ...pixels].sort(([a], [b]) => a - b);
    },
    points: { size: 5, fill: themed(colour), show: true, filter: (plot) => dotsOf(plot, current()) },
  };
}

/** current returns the lines as they are now, which have the same names as long as the plot lives. */
export function optionsOf(current: () => Line[], look: Look, width: number): uPlot.Options {
  const axis = { stroke: themed("--muted"), font, grid: { stroke: themed("--grid"), width: 1 }, ticks: { show: false } };
  const lane: uPlot.Series = { paths: () => null, points: { show: false }, width: 0 };
  /** The dot under the pointer is on the point that the legend shows. */
  const dataIdx = (plot: uPlot, series: number, nearest: number) => {
    const [line, cursor] = [current()[series - 1], cursorOf(plot)];
    if (!line || !cursor) return nearest;
    const x = line.xs[indexAt(line, cursor.x, cursor.reach) ?? -1];
    return x === undefined ? null : plot.valToIdx(x);
  };
  return {
    width,
    height: look.events ? 62 + laneHeight * look.colours.length : 230,
    ms: 1,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    tzDate: (ms) => (look.utc ? uPlot.tzDate(new Date(ms), "Etc/UTC") : new Date(ms)),
    scales: { x: { time: !look.plain }, y: look.events ? { range: [0, 1] } : {} },
    series: [{}, ...look.colours.map((colour, i) => (look.events ? { ...lane } : strokeOf(colour, () => current()[i] as Line)))],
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
    cursor: {
      y: false,
      dataIdx,
      ...(look.events && { points: { show: false } }),
      sync: { key: "weft" },
      drag: { x: true, y: false, dist: 4 },
    },
    hooks: { draw: look.events ? [(plot) => drawLanes(plot, current())] : [] },
  };
}
