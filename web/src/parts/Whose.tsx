import { anyDays, type Days } from "../lib/days";
import { anyClass, escapeName, tidy } from "../lib/selector";
import type { Params } from "../lib/server";
import { useSession } from "../lib/session";
import { Choice } from "./Choice";
import { Combobox } from "./Combobox";
import { DayFields } from "./Fields";
import { SelectorBox } from "./SelectorBox";

/** Some series on some days, as a form holds them. */
export interface Whose {
  by: "label" | "selector";
  key: string;
  value: string;
  selector: string;
  days: Days;
}

export const nobody: Whose = { by: "label", key: "", value: "", selector: "", days: anyDays };

/** A label is taken exactly as it stands: one with a space at its end is another. It is empty for a form that names no series. */
export function selectorOfWhose({ by, key, value, selector }: Whose): string {
  if (by === "selector") return tidy(selector);
  return key || value ? `${anyClass}{${escapeName(key)}=${escapeName(value)}}` : "";
}

interface Props {
  whose: Whose;
  /** The series may be left out. */
  optional?: boolean;
  onInput: (whose: Whose) => void;
}

/** Asks for series, by a label or by a selector, and for days. */
export function WhoseFields({ whose, optional, onInput }: Props) {
  const { server } = useSession();
  const set = (name: keyof Whose) => (value: unknown) => onInput({ ...whose, [name]: value });
  const suggest = (params: Params) => async (prefix: string, _: string, signal: AbortSignal) => {
    const names = await server.ask<string[]>("complete", { ...params, prefix }, signal);
    return names.map((name) => ({ name, text: name, final: true, kind: name === name.trim() ? "" : "with a space at an end" }));
  };
  const required = !optional || selectorOfWhose(whose) !== "";
  const isSpaced = whose.by === "label" && [whose.key, whose.value].some((text) => text !== text.trim());
  return (
    <>
      <Choice
        label="Find by"
        options={[
          ["label", "By label"],
          ["selector", "By selector"],
        ]}
        value={whose.by}
        onChange={set("by")}
      />
      <div class="fields">
        {whose.by === "label" ? (
          <>
            <Combobox
              label="Label"
              placeholder="user"
              required={required}
              value={whose.key}
              onInput={set("key")}
              suggest={suggest({ of: "key" })}
            />
            <Combobox
              label="Value"
              placeholder="42"
              required={required}
              value={whose.value}
              onInput={set("value")}
              suggest={suggest({ of: "value", key: whose.key })}
            />
          </>
        ) : (
          <SelectorBox label="Selector" placeholder="~.*{user=42}" required={required} value={whose.selector} onInput={set("selector")} />
        )}
        <DayFields days={whose.days} onInput={set("days")} />
      </div>
      {isSpaced && (
        <p class="muted">
          A space at an end counts: this is “{whose.key}” = “{whose.value}”.
        </p>
      )}
    </>
  );
}
