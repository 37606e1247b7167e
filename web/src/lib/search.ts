import { anyClass, escapeName, tidy, unescapeName } from "./selector";

/** What /search is asked. */
export interface Reading {
  selector: string;
  word: string[];
}

const maxReadings = 8;

/** Returns a condition that takes a value in any letter case, with * for any text. */
function conditionOf(key: string, value: string): string {
  const pattern = unescapeName(value)
    .replace(/[\\^$.+?()[\]{}|]/g, "\\$&")
    .replaceAll("*", ".*");
  return `${escapeName(unescapeName(key))}${value ? `~(?is)${escapeName(pattern)}` : "="}`;
}

/** Each label may take the words after it into its value. The readings that take the most come first. */
function readingsOfTerms(terms: string[]): { conditions: string[]; word: string[] }[] {
  const [term, ...rest] = terms;
  if (term === undefined) return [{ conditions: [], word: [] }];
  const [, key, value] = term.match(/^([^=]+)=(.*)$/s) ?? [];
  if (key === undefined) return readingsOfTerms(rest).map(({ conditions, word }) => ({ conditions, word: [term, ...word] }));

  const nextLabel = rest.findIndex((other) => other.includes("="));
  const readings = [];
  for (let taken = nextLabel < 0 ? rest.length : nextLabel; taken >= 0 && readings.length < maxReadings; taken--) {
    const condition = conditionOf(key, [value, ...rest.slice(0, taken)].join(" ").trim());
    readings.push(...readingsOfTerms(rest.slice(taken)).map(({ conditions, word }) => ({ conditions: [condition, ...conditions], word })));
  }
  return readings.slice(0, maxReadings);
}

function readingsOfSelector(text: string): Reading[] {
  const closed = text.includes("{") ? text.replace(/\}?$/, "}") : `${text}{}`;
  const selector = (closed.startsWith("{") ? anyClass : "") + tidy(closed);
  const [, name, conditions] = closed.match(/^([^~{][^{]*)(\{[^{]*)$/) ?? [];
  const exact = { selector, word: [] };
  return name && conditions ? [exact, { selector: anyClass + tidy(conditions), word: name.trim().split(/\s+/) }] : [exact];
}

/** Reports whether a search is written as a selector, which is wrong while it is half typed. */
export function isSelector(search: string): boolean {
  return /^\s*~|\{/.test(search);
}

/** Returns what a search may mean, the likeliest first. The first that matches anything counts. */
export function readingsOf(search: string): Reading[] {
  const text = search.trim();
  if (isSelector(text)) return readingsOfSelector(text);
  const terms = text
    .replace(/\s*=\s*/g, "=")
    .split(/[\s,]+/)
    .filter(Boolean);
  return readingsOfTerms(terms).map(({ conditions, word }) => ({ selector: `${anyClass}{${conditions.join(",")}}`, word }));
}

/** The name that the caret is at the end of, and what kind of name it is. */
export interface Spot {
  of: "class" | "key" | "value";
  from: number;
  prefix: string;
  key?: string;
  /** What the series must match by the text before it. */
  selector?: string;
}

export function spotAt(before: string): Spot {
  const braced = before.lastIndexOf("{") > before.lastIndexOf("}");
  const word = before.match(braced ? /[^{,\s]*$/ : /[^\s,]*$/)?.[0] ?? "";
  const earlier = before.slice(0, before.length - word.length);
  const selector = earlier.trim() && (braced || !earlier.includes("{")) ? readingsOf(earlier)[0]?.selector : undefined;
  const equals = word.indexOf("=");
  if (equals > 0) {
    const [key, prefix] = [word.slice(0, equals), word.slice(equals + 1)].map(unescapeName);
    return { of: "value", from: earlier.length + equals + 1, prefix: prefix ?? "", key, selector };
  }
  return { of: braced || selector ? "key" : "class", from: earlier.length, prefix: unescapeName(word), selector };
}
