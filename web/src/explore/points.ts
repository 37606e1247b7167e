import { parseExactly } from "../lib/json";
import { byName, type Series, type SeriesJSON, seriesOf } from "../lib/series";
import type { Params, Server } from "../lib/server";

/** How often a live view is fetched again, in milliseconds. */
export const livePause = 1000;

export function idOf(series: Series): string {
  return series.attributes[".uuid"] as string;
}

/** Returns the series that have points to give. */
export async function fetchSeries(server: Server, ids: string[], params: Params, signal: AbortSignal): Promise<Series[]> {
  const body = await server.form("fetch", { uuid: ids.join(","), format: "json", ...params }, signal);
  return (parseExactly(await body.text()) as SeriesJSON[]).map(seriesOf).sort(byName);
}

/** Returns series reduced to about four points for each pixel, or fewer if there are many series. */
export async function fetchOutlines(server: Server, ids: string[], bounds: Params, signal: AbortSignal): Promise<Series[]> {
  const outline = Math.max(1000, Math.min(8000, Math.floor(48_000 / ids.length)));
  const fewestSlices = outline / 8 - 1;
  return (await fetchSeries(server, ids, { ...bounds, outline }, signal)).map((series) => {
    const length = Number((series.points.at(-1)?.tick ?? 0n) - (series.points[0]?.tick ?? 0n)) / 1000;
    return ".outlined" in series.attributes ? { ...series, slice: length / fewestSlices } : series;
  });
}

/** Returns the names of those of some series that exist. */
export async function findSeries(server: Server, ids: string[], signal: AbortSignal): Promise<Series[]> {
  const found = await server.ask<SeriesJSON[]>("find", { uuid: ids.join(","), format: "json", showuuid: "true" }, signal);
  return found.map(seriesOf).sort(byName);
}
