import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream } from "@codemirror/language";

/** A function, as /api/v0/functions describes it. */
export interface Entry {
  name: string;
  family: string;
  signature: string;
  help: string;
  example: string;
  outcome: string;
}

export type Library = Map<string, Entry>;

interface State {
  inside: "code" | "comment" | "text";
}

/** As in the server, a string or a comment ends only where a space or the line's end follows its closing mark. */
function token(stream: StringStream, state: State, library: Library): string | null {
  if (state.inside === "text") {
    if (stream.string.trim() === "'>") state.inside = "code";
    stream.skipToEnd();
    return "string";
  }
  if (state.inside === "code" && stream.eatSpace()) return null;
  if (state.inside === "comment" || stream.match("/*")) {
    state.inside = stream.match(/^.*?\*\/(?= |\s*$)/) ? "code" : "comment";
    if (state.inside === "comment") stream.skipToEnd();
    return "comment";
  }
  if (stream.match(/^(#|\/\/).*/)) return "comment";
  if (stream.match(/^(['"])(.*?\1(?= |\s*$)|.*)/)) return "string";
  stream.eatWhile(/\S/);
  const word = stream.current();
  if (word === "<'") {
    state.inside = "text";
    return "string";
  }
  if (/^([-+]?(\d+(\.\d*)?(e[-+]?\d+)?|Infinity)|0x[\da-f]+|0b[01]+|NaN|true|false|t|f)$/i.test(word)) return "number";
  if (/^(!?\$|@)./.test(word)) return "variableName";
  if (/^(<%|%>|[[\]{}()]+)$/.test(word)) return "bracket";
  return library.has(word) ? "keyword" : null;
}

export function languageOf(library: Library): StreamLanguage<State> {
  return StreamLanguage.define<State>({
    startState: () => ({ inside: "code" }),
    token: (stream, state) => token(stream, state, library),
    languageData: { commentTokens: { line: "//" }, autocomplete: (context: CompletionContext) => complete(context, library) },
  });
}

function complete(context: CompletionContext, library: Library): CompletionResult | null {
  const word = context.matchBefore(/\S*/);
  // A short word is often whole already, and Enter after it must make a line, not take a suggestion.
  if (!word || context.tokenBefore(["string", "comment", "number"]) || !(context.explicit || /^\$|[a-z]{2}/i.test(word.text))) return null;
  if (library.has(word.text) && !context.explicit) return null;
  if (word.text.startsWith("$")) {
    const stored = [...context.state.doc.toString().matchAll(/'([^'\s]+)'\s+STORE\b/g)].map(([, name]) => `$${name}`);
    const names = [...new Set(["$token", ...stored])];
    return names.includes(word.text) ? null : { from: word.from, options: names.map((label) => ({ label })) };
  }
  return {
    from: word.from,
    options: [...library.values()].map(({ name, family, signature, help }) => ({
      label: name,
      detail: family,
      info: `${signature}\n\n${help}`,
    })),
  };
}
