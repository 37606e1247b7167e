import { type Spot, spotAt } from "../lib/search";
import { escapeName } from "../lib/selector";
import { useSession } from "../lib/session";
import { Combobox, type Suggestion } from "./Combobox";

interface Props {
  label: string;
  placeholder: string;
  value: string;
  required?: boolean;
  onInput: (text: string) => void;
  onFinal?: (text: string) => void;
}

function suggestionOf(spot: Spot, name: string, before: string, after: string): Suggestion {
  const head = before.slice(0, spot.from) + escapeName(name);
  const tail = after.replace(/^[^\s,={}]*/, ""); // the rest of the name that the caret is in
  if (spot.of === "class")
    return { name, kind: "class", text: head + (tail.startsWith("{") ? tail : `{}${tail}`), caret: head.length + 1, final: true };
  if (spot.of === "key") return { name, kind: "label", text: head + (tail.startsWith("=") ? tail : `=${tail}`), caret: head.length + 1 };
  return { name, kind: "value", text: head + tail, caret: head.length, final: true };
}

/** A field for a selector, which completes classes, labels and their values. */
export function SelectorBox(props: Props) {
  const { server } = useSession();
  const suggest = async (before: string, after: string, signal: AbortSignal) => {
    const at = spotAt(before);
    const spots: Spot[] = at.of === "class" ? [at, { ...at, of: "key" }] : [at];
    const lists = spots.map(async (spot) => {
      const { of, prefix, key, selector } = spot;
      const names = await server.ask<string[]>("complete", { of, prefix, key, selector }, signal);
      return names.map((name) => suggestionOf(spot, name, before, after));
    });
    return (await Promise.all(lists)).flat();
  };
  return <Combobox {...props} suggest={suggest} />;
}
