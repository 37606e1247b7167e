import { Exact } from "../lib/json";
import { isSeries, type Series, seriesOf } from "../lib/series";

/** A value on the stack, or within one. */
export interface Item {
  /** The level, then each index or key on the way to it. */
  path: (number | string)[];
  value: unknown;
}

/** A stack taken apart. Every value is in one of the lists, or within one that is. */
export interface Parts {
  series: Series[];
  images: Item[];
  /** The largest values that hold neither a series with points nor an image. */
  others: Item[];
}

function isImage(value: unknown): boolean {
  return typeof value === "string" && /^data:image\/(png|jpeg|gif);base64,/.test(value);
}

function hasPoints(value: unknown): boolean {
  return isSeries(value) && Boolean(value.v?.length);
}

function innerItems({ path, value }: Item): Item[] {
  if (!(value instanceof Object) || value instanceof Exact || isSeries(value)) return [];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.map(([step, inner]) => ({ path: [...path, step], value: inner }));
}

function isDrawn({ value }: Item): boolean {
  return hasPoints(value) || isImage(value);
}

function takenApart(item: Item): Item[] {
  const inner = innerItems(item).flatMap(takenApart);
  return inner.some(isDrawn) ? inner : [item];
}

export function partsOf(stack: unknown[]): Parts {
  const items = stack.flatMap((value, i) => takenApart({ path: [i + 1], value }));
  const keysOf = (path: Item["path"]) => path.filter((step) => typeof step === "string").join(" › ");
  return {
    series: items.flatMap(({ path, value }) => (isSeries(value) && hasPoints(value) ? { ...seriesOf(value), place: keysOf(path) } : [])),
    images: items.filter(({ value }) => isImage(value)),
    others: items.filter((item) => !isDrawn(item)),
  };
}

export function pathText({ path: [level, ...steps] }: Item): string {
  return [level, ...steps.map((step) => (typeof step === "number" ? `[${step}]` : step))].join(" › ");
}
