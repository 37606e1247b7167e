import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Params } from "../lib/server";
import type { Library } from "./warpscript";

/** Returns the names of classes, labels or values that /complete gives. */
export type Names = (params: Params) => Promise<string[]>;

/** A suggestion replaces the whole word that the caret is in. */
function endOfWord({ state, pos }: CompletionContext, stop: RegExp): number {
  const rest = state.sliceDoc(pos, state.doc.lineAt(pos).to);
  return pos + `${rest} `.search(stop);
}

/** Returns the functions whose names have a text in them, in any letter case: the very name first, then those that start so. */
function functionsLike(text: string, library: Library): Completion[] {
  const wanted = text.toLowerCase();
  const rank = (name: string) => [name === wanted, name.startsWith(wanted), name.includes(wanted)].indexOf(true);
  return [...library.values()]
    .map((entry) => ({ ...entry, rank: rank(entry.name.toLowerCase()) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length)
    .map(({ name, family, signature, help }) => ({ label: name, detail: family, info: `${signature}\n\n${help}` }));
}

function completeWord(context: CompletionContext, library: Library): CompletionResult | null {
  const typed = context.matchBefore(/\S*/);
  // A short word is often whole already, and Enter after it must make a line, not take a suggestion.
  if (!typed || !(context.explicit || /^\$|[a-z]{2}/i.test(typed.text))) return null;
  const range = { from: typed.from, to: endOfWord(context, /\s/), filter: false };
  const whole = context.state.sliceDoc(range.from, range.to);
  if (library.has(whole) && !context.explicit) return null;
  if (!typed.text.startsWith("$")) return { ...range, options: functionsLike(typed.text, library) };

  const stored = [...context.state.doc.toString().matchAll(/'([^'\s]+)'\s+STORE\b/g)].map(([, name]) => `$${name}`);
  const names = [...new Set(["$token", ...stored])];
  return names.includes(whole)
    ? null
    : { ...range, options: names.filter((name) => name.startsWith(typed.text)).map((label) => ({ label })) };
}

/** Says what kind of name a string is, by the script before it: a class after a token, and labels in the map after a class. */
export function nameAfter(before: string): Params | undefined {
  if (/(\[\s+\$\S+|['"](class|selector)['"])\s+$/.test(before)) return { of: "class" };
  const pairs = before.match(/(?:\[\s+\$\S+\s+(?:'[^']*'|\S+)|['"]labels['"])\s+\{\s+([^{}]*)$/)?.[1];
  if (pairs === undefined) return undefined;
  const words = pairs.match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
  return words.length % 2 === 0 ? { of: "key" } : { of: "value", key: words.at(-1)?.slice(1, -1) };
}

/** A string is percent-decoded, and a class or a value in it that starts with ~ or = is not taken as it is. */
function literalOf(name: string, of: unknown): string {
  const escaped = name.replace(/[%'"\p{Cc}]/gu, (sign) => (sign === "'" ? "%27" : encodeURIComponent(sign)));
  return of !== "key" && /^[~=]/.test(name) ? `=${escaped}` : escaped;
}

/** How much of the script before a string is looked at. */
const contextChars = 2000;

async function completeName(context: CompletionContext, names: Names): Promise<CompletionResult | null> {
  const typed = context.matchBefore(/(?<=^|\s)['"][^'"]*/);
  const kind = typed && nameAfter(context.state.sliceDoc(Math.max(0, typed.from - contextChars), typed.from));
  if (!typed || !kind) return null;
  const found = await names({ ...kind, prefix: typed.text.slice(1) });
  const quote = typed.text[0];
  const end = endOfWord(context, /['"\s]/);
  return {
    from: typed.from + 1,
    to: context.state.sliceDoc(end, end + 1) === quote ? end + 1 : end,
    filter: false,
    options: found.map((name) => ({ label: name, detail: String(kind.of), apply: literalOf(name, kind.of) + quote })),
  };
}

/** Completes WarpScript's functions and variables, and in a FETCH or a FIND the classes and labels. */
export function complete(context: CompletionContext, library: Library, names: Names) {
  if (context.tokenBefore(["comment", "number"])) return null;
  return context.tokenBefore(["string"]) ? completeName(context, names) : completeWord(context, library);
}
