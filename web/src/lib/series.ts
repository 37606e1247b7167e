import { Exact } from "./json";

export type Value = number | Exact | string | boolean;

type StoredValue = Value | { histogram: string };

export interface Point {
  /** Microseconds since 1970. */
  tick: bigint;
  value: Value;
  lat?: number;
  lon?: number;
  /** Millimetres. */
  elevation?: number;
}

export interface Series {
  name: string;
  /** Without those that Weft adds, such as .app. */
  labels: [string, string][];
  attributes: Record<string, string>;
  /** The oldest first. */
  points: Point[];
  /** Of a reduced series: no step longer than this many milliseconds comes from leaving points out. */
  slice?: number;
  /** Of a script's result: the keys of the maps that it is in. */
  place?: string;
}

/** A series in the JSON of /fetch, /find and /exec. */
export interface SeriesJSON {
  c: string;
  l: Record<string, string>;
  a: Record<string, string>;
  v?: StoredValue[][];
}

export const allTime = { start: -(2n ** 63n), end: 2n ** 63n - 1n };

export function isNumber(value: unknown): value is number | Exact {
  return typeof value === "number" || value instanceof Exact;
}

export function isSeries(value: unknown): value is SeriesJSON {
  const { c, l, a, v } = (value ?? {}) as Partial<SeriesJSON>;
  const isPoint = (row: unknown) => Array.isArray(row) && row.length >= 2 && isNumber(row[0]) && /^-?\d+$/.test(String(row[0]));
  return typeof c === "string" && l instanceof Object && a instanceof Object && Array.isArray(v) && v.every(isPoint);
}

/** A native histogram comes as an object with its text, which is shown as a string is. */
function shownValue(value: StoredValue | undefined): Value {
  return value instanceof Object && "histogram" in value ? value.histogram : (value as Value);
}

/** A row is [tick, (lat, lon,) (elevation,) value]. */
function pointOf(row: StoredValue[]): Point {
  const point: Point = { tick: BigInt(String(row[0])), value: shownValue(row.at(-1)) };
  if (row.length >= 4) [point.lat, point.lon] = [Number(row[1]), Number(row[2])];
  if (row.length % 2 === 1) point.elevation = Number(row.at(-2));
  return point;
}

export function seriesOf(json: SeriesJSON): Series {
  return {
    name: json.c,
    labels: Object.entries(json.l).filter(([key]) => key !== ".app"),
    attributes: json.a,
    points: (json.v ?? []).map(pointOf).sort((a, b) => Number(a.tick - b.tick)),
  };
}

export function labelText(series: Series): string {
  const labels = series.labels.map(([key, value]) => `${key}=${value}`).join(", ");
  return [series.place, labels].filter(Boolean).join(": ");
}

export function fullName(series: Series): string {
  return labelText(series) ? `${series.name} {${labelText(series)}}`.trim() : series.name;
}

const collator = new Intl.Collator("en", { numeric: true });

export function byName(a: Series, b: Series): number {
  return collator.compare(a.name, b.name) || collator.compare(labelText(a), labelText(b));
}

export function hasPositions(series: Series): boolean {
  return series.points.some((point) => point.lat !== undefined);
}
