import type { Bounds } from "../lib/days";

export type State = "requested" | "hidden" | "removed" | "purged";

/** One selector of a case, with its times. */
export interface Part extends Bounds {
  selector: string;
}

export interface Case {
  parts: Part[];
  /** It also takes the series that match only by attribute. */
  attributes: boolean;
}

export interface Tally extends Bounds {
  series: number;
  points: number;
}

export interface Preview extends Tally {
  first?: number;
  last?: number;
  sample: string[];
  byAttribute: number;
  byAttributeSample: string[];
  parts?: Tally[];
  held?: string;
  all: boolean;
  wide?: string;
}

export interface Receipt extends Tally, Partial<Record<State, string>> {
  id: string;
  ref: string;
  state: State;
  token: string;
  selectorDigest: string;
  block: boolean;
  narrowedBy?: string[];
  parts?: Tally[];
  warning?: string;
  requested: string;
  sequence: number;
  key: string;
  signature: string;
}

export interface Block extends Part {
  id: string;
  created: string;
  twins?: string[];
}

/** Returns the body of a request to erase. */
export function requestOf({ parts, attributes }: Case): object {
  const selectors = parts.map(({ selector, start, end }) => ({
    selector,
    ranges: (start ?? end) === undefined ? undefined : [{ start, end }],
  }));
  return { selectors, attributes };
}

/** Returns the id of the erasure for each part of one that a block stands for. */
export function erasuresOf({ id, twins = [] }: Block): string[] {
  return [id, ...twins].map((part) => part.replace(/-.*/, ""));
}
