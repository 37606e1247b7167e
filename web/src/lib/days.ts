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
  /** The times of those days at which it begins and ends. One that is empty takes the whole day. */
  fromTime: string;
  untilTime: string;
}

export const anyDays: Days = { from: "", until: "", fromTime: "", untilTime: "" };

function dayAfter(date: string): string {
  return new Date(Date.parse(date) + 864e5).toISOString().slice(0, 10);
}

/** The moment at which it ends is not included. */
export function boundsOfDays({ from, until, fromTime, untilTime }: Days, utc: boolean): Bounds {
  const tickAt = (date: string, time: string) => parseFieldTime(`${date}T${time || "00:00"}`, utc) * 1000;
  return {
    start: from ? tickAt(from, fromTime) : undefined,
    end: until ? tickAt(untilTime ? until : dayAfter(until), untilTime) - 1 : undefined,
  };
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
