/** Writes a name so that a selector takes it as it is. */
export function escapeName(name: string): string {
  return name.replace(/[%,={}~\s\p{Cc}]/gu, encodeURIComponent).replaceAll("~", "%7E");
}

/** Undoes the escapes in a selector, or in the name of a series. What is half typed stays. */
export function unescapeName(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Unlike .* alone, it also matches a line break. */
export const anyClass = "~(?s).*";

/** Drops the spaces that people put around a selector's signs, and escapes those in its names. Only those between selectors stay. */
export function tidy(selector: string): string {
  return selector
    .trim()
    .replace(/\s*([{,=~])\s*(?=[^{]*\})|\s+(?=[{}])/g, "$1")
    .replace(/(?<!\}\s*)\s/g, encodeURIComponent);
}

/** Turns a search into a selector. Without braces, key=value is a label, and any other word is sought in the class. */
export function selectorOf(search: string): string {
  const text = search.trim();
  if (text.includes("{")) return (text.startsWith("{") ? anyClass : "") + tidy(text.endsWith("}") ? text : `${text}}`);
  const words = text.split(/[\s,]+/).filter(Boolean);
  const labels = words.filter((word) => word.includes("="));
  const parts = words.filter((word) => !word.includes("=")).map((word) => escapeName(word.replace(/[\\^$.*+?()[\]|}]/g, "\\$&")));
  return `${parts.length > 0 ? `~(?is).*${parts.join(".*")}.*` : anyClass}{${labels.join(",")}}`;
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
  const selector = earlier.trim() && (braced || !earlier.includes("{")) ? selectorOf(earlier) : undefined;
  const equals = word.indexOf("=");
  if (equals > 0) {
    const [key, prefix] = [word.slice(0, equals), word.slice(equals + 1)].map(unescapeName);
    return { of: "value", from: earlier.length + equals + 1, prefix: prefix ?? "", key, selector };
  }
  return { of: braced || selector ? "key" : "class", from: earlier.length, prefix: unescapeName(word), selector };
}
