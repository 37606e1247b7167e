import { tickText } from "../lib/format";
import { anyClass, unescapeName } from "../lib/selector";

export type State = "requested" | "hidden" | "removed" | "purged";

export interface Bounds {
  start?: number;
  end?: number;
}

export interface Request extends Bounds {
  selector: string;
  attributes?: boolean;
}

export interface Preview {
  series: number;
  points: number;
  first?: number;
  last?: number;
  sample: string[];
  selectorDigest: string;
  byAttribute: number;
  byAttributeSample: string[];
  all: boolean;
  wide?: string;
}

export interface Receipt extends Bounds, Partial<Record<State, string>> {
  id: string;
  ref: string;
  state: State;
  token: string;
  selectorDigest: string;
  block: boolean;
  series: number;
  points: number;
  warning?: string;
  requested: string;
  sequence: number;
  key: string;
  signature: string;
}

export interface Block extends Request {
  id: string;
  created: string;
}

export function posting(request: Request & { ref?: string; block?: boolean; all?: boolean; dryRun?: boolean }): RequestInit {
  return { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
}

/** Spells a selector for people. One that is only labels loses its signs. */
export function selectorText(selector: string): string {
  return unescapeName(selector.startsWith(`${anyClass}{`) ? selector.slice(anyClass.length + 1, -1) || "everything" : selector);
}

export function rangeText({ start, end }: Bounds, utc: boolean): string {
  if (start === undefined && end === undefined) return "all time";
  return [start !== undefined && `from ${tickText(start, utc)}`, end !== undefined && `until ${tickText(end, utc)}`]
    .filter(Boolean)
    .join(" ");
}
