import type { Span } from "../chart/lines";
import { bytes, counted } from "../lib/format";
import { Exact, parseExactly } from "../lib/json";
import { Problem } from "../lib/problems";
import type { SeriesJSON } from "../lib/series";
import { encode, type Reply, type Server } from "../lib/server";

/** A larger reply would freeze the page, so it is only offered as a file. */
const maxShownBytes = 8 << 20;
/** About how many times a range of PromQL is worked out at. */
const steps = 500;
/** The steps that are used, in seconds. */
const stepLengths = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 86_400];

export interface Outcome {
  body: Blob;
  /** The top first. It is absent if the reply is too large. */
  stack?: unknown[];
  /** What it took. */
  note: string;
  warnings?: string[];
  span?: Span;
}

/** A mistake in a script or a query. Both numbers count from 1, and the position counts bytes. */
export class Mistake extends Problem {
  constructor(
    readonly line: number,
    readonly position: number,
    readonly reason: string,
  ) {
    super(`Line ${line}: ${reason}`, "", 500);
  }
}

export function tooLargeText({ body }: Outcome): string {
  return `The result is ${bytes(body.size)}, too large to show. Download it, or make it smaller.`;
}

function mistakeOfScript({ headers, message }: Problem): Mistake | undefined {
  const [line = 0, position = 0] = ["Line", "Position"].map((name) => Number(headers.get(`X-Weft-Error-${name}`)));
  const reason = message.match(/^ERROR line #\d+ in section '.*?': (.*)/s)?.[1] ?? headers.get("X-Warp10-Error-Message") ?? message;
  return line > 0 ? new Mistake(line, position, reason) : undefined;
}

function mistakeOfQuery({ message }: Problem): Mistake | undefined {
  const [, line, position, reason] = message.match(/(\d+):(\d+): parse error: (.*)/s) ?? [];
  return reason ? new Mistake(Number(line), Number(position), reason) : undefined;
}

function failingWith(reply: Promise<Reply>, mistakeOf: (problem: Problem) => Mistake | undefined): Promise<Reply> {
  return reply.catch((error) => Promise.reject((error instanceof Problem && mistakeOf(error)) || error));
}

export async function runScript(server: Server, script: string, signal: AbortSignal): Promise<Outcome> {
  const request = { method: "POST", body: script, headers: { "X-Weft-Token-Variable": "token" }, signal };
  const { body, headers } = await failingWith(server.send("exec", request), mistakeOfScript);
  const number = (name: string) => Number(headers.get(`X-Warp10-${name}`));
  return {
    body,
    stack: body.size > maxShownBytes ? undefined : (parseExactly(await body.text()) as unknown[]),
    note: `${(number("Elapsed") / 1e6).toFixed(1)} ms · ${counted(number("Ops"), "operation")} · ${counted(number("Fetched"), "point")} fetched`,
  };
}

type Sample = [seconds: number, value: string | object];

interface PromSeries {
  metric: Record<string, string>;
  value?: Sample;
  values?: Sample[];
  histogram?: Sample;
  histograms?: Sample[];
}

interface PromAnswer {
  data: { resultType: "matrix" | "vector"; result: PromSeries[] } | { resultType: "scalar" | "string"; result: Sample };
  warnings?: string[];
  infos?: string[];
}

function numberOf(text: string): Exact {
  return new Exact(text.replace(/^\+?(-?)Inf$/, "$1Infinity"));
}

function seriesOfProm({ metric: { __name__ = "", ...labels }, value, values = [], histogram, histograms = [] }: PromSeries): SeriesJSON {
  const samples = [...values, ...histograms, value, histogram].filter((sample) => sample !== undefined);
  const v = samples.map(([seconds, held]) => [
    Math.round(seconds * 1e3) * 1e3,
    typeof held === "string" ? numberOf(held) : JSON.stringify(held),
  ]);
  return { c: __name__, l: labels, a: {}, v };
}

function stackOfProm({ data }: PromAnswer): unknown[] {
  if (data.resultType === "scalar") return [numberOf(String(data.result[1]))];
  if (data.resultType === "string") return [data.result[1]];
  return [(data.result as PromSeries[]).map(seriesOfProm)];
}

/** Works a query out over the milliseconds up to now, or with 0 only for now. */
export async function runQuery(server: Server, query: string, length: number, signal: AbortSignal): Promise<Outcome> {
  const end = Math.ceil(server.now() / 1000);
  const start = end - length / 1000;
  const step = stepLengths.find((seconds) => seconds * steps >= end - start) ?? (stepLengths.at(-1) as number);
  const [endpoint, params] = length > 0 ? ["v1/query_range", { query, start, end, step }] : ["v1/query", { query }];
  const { body } = await failingWith(server.send(endpoint, { method: "POST", body: encode(params), signal }), mistakeOfQuery);
  const answer = body.size > maxShownBytes ? undefined : (JSON.parse(await body.text()) as PromAnswer);
  return {
    body,
    stack: answer && stackOfProm(answer),
    note: length > 0 ? `a step of ${step < 60 ? `${step} s` : `${step / 60} min`}` : "now",
    warnings: [...(answer?.warnings ?? []), ...(answer?.infos ?? [])],
    span: length > 0 ? [start * 1000, end * 1000] : undefined,
  };
}
