import type { Span } from "../chart/lines";
import { allTime } from "../lib/series";

const [minute, hour, day] = [60e3, 3600e3, 864e5];

/** The ranges that end now. */
export const presets = new Map([
  ["15m", 15 * minute],
  ["1h", hour],
  ["6h", 6 * hour],
  ["24h", day],
  ["7d", 7 * day],
  ["30d", 30 * day],
  ["1y", 365 * day],
]);

/** Two times, the name of a preset, or all. */
export type Range = Span | string;

export function rangeOf(view: URLSearchParams): Range {
  const [from, to] = [Date.parse(view.get("from") ?? ""), Date.parse(view.get("to") ?? "")];
  if (from < to) return [from, to];
  const last = view.get("last") ?? "";
  return presets.has(last) ? last : "all";
}

/** Dates reach this far either side of 1970. */
const furthest = 8.64e15;

/** Returns the parts of the address that stand for a range. A fixed one cannot be live. */
export function viewOf(range: Range): Record<string, string | null> {
  if (typeof range === "string") return { from: null, to: null, last: range === "all" ? null : range };
  const iso = (ms: number) => new Date(Math.min(Math.max(ms, -furthest), furthest)).toISOString();
  return { from: iso(Math.floor(range[0])), to: iso(Math.max(Math.ceil(range[1]), range[0] + 10)), last: null, live: null };
}

export function spanAt(range: Range, now: number): Span | undefined {
  if (typeof range !== "string") return range;
  const length = presets.get(range);
  return length === undefined ? undefined : [now - length, now + 2000]; // the server's clock is known to a second or two
}

export function boundsOf(span?: Span): { start: bigint; end: bigint } {
  return span ? { start: BigInt(span[0]) * 1000n, end: BigInt(span[1]) * 1000n } : allTime;
}
