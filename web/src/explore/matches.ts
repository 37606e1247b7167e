import { type Reading, readingsOf } from "../lib/search";
import { byName, type Series, type SeriesJSON, seriesOf } from "../lib/series";
import type { Server } from "../lib/server";

export interface Matches {
  reading: Reading;
  /** How many series, and classes, match in all. */
  series: number;
  classCount: number;
  classes: { name: string; series: number }[];
  /** The first series by name. */
  listed: Series[];
}

/** Lists only the series of a class, if one is given. */
export async function matchesOf(server: Server, reading: Reading, signal: AbortSignal, name?: string): Promise<Matches> {
  type Answer = Omit<Matches, "reading" | "listed"> & { listed: SeriesJSON[] };
  const reserved = [reading.selector, ...reading.word].some((text) => text.includes("tsdb:")) ? "true" : undefined;
  const answer = await server.ask<Answer>("search", { ...reading, class: name, reserved }, signal);
  return { ...answer, reading, listed: answer.listed.map(seriesOf).sort(byName) };
}

/** Returns the matches of the first reading of a search that has any. */
export async function search(server: Server, text: string, signal: AbortSignal): Promise<Matches> {
  let matches: Matches | undefined;
  for (const reading of readingsOf(text)) {
    if (!matches?.series) matches = await matchesOf(server, reading, signal);
  }
  return matches as Matches;
}
