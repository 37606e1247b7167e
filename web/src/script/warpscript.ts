import type { CompletionContext } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream } from "@codemirror/language";
import { complete, type Names } from "./completion";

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

export function warpScript(library: Library, names: Names): StreamLanguage<State> {
  return StreamLanguage.define<State>({
    startState: () => ({ inside: "code" }),
    token: (stream, state) => token(stream, state, library),
    languageData: { commentTokens: { line: "//" }, autocomplete: (context: CompletionContext) => complete(context, library, names) },
  });
}
