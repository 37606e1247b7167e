import { parseExactly } from "../lib/json";
import { byName, type Series, type SeriesJSON, seriesOf } from "../lib/series";
import type { Params, Server } from "../lib/server";

/** How often a live view is fetched again, in milliseconds. */
export const livePause = 1000;

export async function fetchSeries(server: Server, ids: string[], params: Params, signal: AbortSignal): Promise<Series[]> {
  const body = await server.form("fetch", { uuid: ids.join(","), format: "json", ...params }, signal);
  return (parseExactly(await body.text()) as SeriesJSON[]).map(seriesOf).sort(byName);
}
