import type { Point, Series } from "../lib/series";

/** Milliseconds since 1970, or a script's plain ticks. */
export type Span = [from: number, to: number];

/** A series as a chart draws it. */
export interface Line {
  series: Series;
  /** Where each of its points is along the axis. */
  xs: number[];
  /** Two points that are further apart than this have a gap between them. */
  longestStep: number;
  /** Its values are events, each of which holds until the next. */
  events: boolean;
}

/** A step this many times the usual one is a gap. */
const gapFactor = 10;

export function xOf(point: Point, plain: boolean): number {
  return Number(point.tick) / (plain ? 1 : 1000);
}

/** A series that only tells of changes says nothing while there is none, so it has no gaps. */
function tellsOnlyChanges({ points, attributes }: Series): boolean {
  const repeats = points.filter(({ value }, i) => value === points[i - 1]?.value).length;
  return !(".outlined" in attributes) && repeats < points.length / 2;
}

export function lineOf(series: Series, events: boolean, plain: boolean): Line {
  const xs = series.points.map((point) => xOf(point, plain));
  const steps = xs.slice(1).map((x, i) => x - (xs[i] as number));
  const usual = steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1] ?? Infinity;
  const longestStep = events && tellsOnlyChanges(series) ? Infinity : Math.max(gapFactor * usual, series.slice ?? 0);
  return { series, xs, longestStep, events };
}

/** Reports whether a line is drawn from a point to the one after it. */
export function isJoined({ xs, longestStep }: Line, index: number): boolean {
  const [from, to] = [xs[index], xs[index + 1]];
  return from !== undefined && to !== undefined && to - from <= longestStep;
}

export function gapsOf(line: Line): Span[] {
  return line.xs.slice(1).flatMap((to, i): Span[] => (isJoined(line, i) ? [] : [[line.xs[i] as number, to]]));
}

/**
 * Returns the index of the point that stands for a place on the axis. Where the line is drawn that is the nearer of its two points,
 * or of events the one that holds. Elsewhere it is a point within reach, if there is one.
 */
export function indexAt(line: Line, x: number, reach: number): number | undefined {
  const { xs, events } = line;
  const before = xs.findLastIndex((other) => other <= x);
  const distance = (index: number) => Math.abs((xs[index] ?? Infinity) - x);
  const nearer = distance(before) <= distance(before + 1) ? before : before + 1;
  if (isJoined(line, before)) return events ? before : nearer;
  return distance(nearer) <= reach ? nearer : undefined;
}
