/** A number whose spelling a JavaScript number would lose: a long past 2^53, NaN, or the .0 of a double. */
export class Exact {
  constructor(readonly text: string) {}
  toString(): string {
    return this.text;
  }
}

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN|-?\d[\d.eE+-]*/g;

/** Reads Warp 10's JSON, which leaves NaN and Infinity bare. */
export function parseExactly(text: string): unknown {
  const mark = crypto.getRandomValues(new Uint32Array(4)).join("-"); // a key that no data has
  const marked = text.replace(stringOrNumber, (token) => {
    const plain = token[0] === '"' || (/\d$/.test(token) && String(Number(token)) === token);
    return plain ? token : `{"${mark}":"${token}"}`;
  });
  return JSON.parse(marked, (_, value) => (typeof value?.[mark] === "string" ? new Exact(value[mark]) : value));
}

/** Lays out what parseExactly gave, with short lists and objects on one line. */
export function layOut(value: unknown, indent = ""): string {
  if (value instanceof Exact) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const inner = `${indent}  `;
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const items = Array.isArray(value)
    ? value.map((item) => layOut(item, inner))
    : Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${layOut(item, inner)}`);
  if (items.reduce((length, item) => length + item.length + 2, 0) <= 80) return `${open}${items.join(", ")}${close}`;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}
