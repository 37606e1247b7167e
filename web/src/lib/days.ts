import { parseFieldTime, tickText } from "./format";

/** Microseconds since 1970, both included. An end that is absent is open. */
export interface Bounds {
  start?: number;
  end?: number;
}

/** The first and the last day, as date fields hold them. One that is empty is open. */
export interface Days {
  from: string;
  until: string;
}

export const anyDays: Days = { from: "", until: "" };

/** Returns the first microsecond of a day, or of one after it. */
function midnight(date: string, utc: boolean, daysLater: number): number {
  const day = new Date(Date.parse(date) + daysLater * 864e5).toISOString().slice(0, 10);
  return parseFieldTime(`${day}T00:00`, utc) * 1000;
}

export function boundsOfDays({ from, until }: Days, utc: boolean): Bounds {
  return { start: from ? midnight(from, utc, 0) : undefined, end: until ? midnight(until, utc, 1) - 1 : undefined };
}

export function isBounded({ start, end }: Bounds): boolean {
  return start !== undefined || end !== undefined;
}

export function rangeText(bounds: Bounds, utc: boolean): string {
  const { start, end } = bounds;
  const time = (tick: number) => tickText(tick, utc).replace(/\.999999$/, "");
  if (!isBounded(bounds)) return "all time";
  return [start !== undefined && `from ${time(start)}`, end !== undefined && `until ${time(end)}`].filter(Boolean).join(" ");
}
