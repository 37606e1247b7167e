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

/** Spells a selector for people. One that is only labels loses its signs. */
export function selectorText(selector: string): string {
  const text = unescapeName(selector.startsWith(`${anyClass}{`) ? selector.slice(anyClass.length + 1, -1) || "everything" : selector);
  return text === text.trim() ? text : `“${text}”`;
}
