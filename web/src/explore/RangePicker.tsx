import { useState } from "preact/hooks";
import type { Span } from "../chart/lines";
import { change } from "../lib/address";
import { fieldTime, parseFieldTime, zoneName } from "../lib/format";
import { useSession } from "../lib/session";
import { Choice } from "../parts/Choice";
import { Field, submitting } from "../parts/Fields";
import { presets, type Range, viewOf } from "./range";

function CustomRange({ shown, close }: { shown?: Span; close: () => void }) {
  const { utc, server } = useSession();
  // What was typed keeps the zone that it was typed in, so that it stays the same moment when the zone changes.
  const [typed, setTyped] = useState(() =>
    (shown ?? [server.now() - 864e5, server.now()]).map((ms, i) => ({ text: fieldTime(ms + 999 * i, utc), utc })),
  );
  const times = typed.map((one) => parseFieldTime(one.text, one.utc));
  const [from = 0, to = 0] = times;
  const apply = () => {
    change(viewOf([from, to]));
    close();
  };
  return (
    <form class="row custom" onSubmit={submitting(apply)}>
      {typed.map((one, i) => (
        <Field
          key={i}
          label={`${i === 0 ? "From" : "To"} (${zoneName(utc)})`}
          type="datetime-local"
          step="1"
          required
          value={one.utc === utc ? one.text : fieldTime(times[i] as number, utc)}
          onInput={(text) => setTyped(typed.with(i, { text, utc }))}
        />
      ))}
      <button type="submit" class="primary" disabled={from >= to}>
        Apply
      </button>
      {from >= to && <span role="alert">The start must be before the end.</span>}
    </form>
  );
}

/** Each moves the two ends by those shares of the range. */
const moves: [label: string, sign: string, from: number, to: number][] = [
  ["Earlier", "‹", -0.5, -0.5],
  ["Zoom out", "−", -0.5, 0.5],
  ["Zoom in", "+", 0.25, -0.25],
  ["Later", "›", 0.5, 0.5],
];

interface Props {
  range: Range;
  shown?: Span;
  live: boolean;
  /** What is shown could not be renewed. */
  stale: boolean;
}

export function RangePicker({ range, shown, live, stale }: Props) {
  const [custom, setCustom] = useState(false);
  const options = [...presets.keys()].map((name): [string, string] => [name, name]);
  const move = ([from, to]: Span, a: number, b: number) => change(viewOf([from + a * (to - from), to + b * (to - from)]));
  return (
    <>
      <div class="row">
        <Choice
          label="Time range"
          options={[...options, ["all", "All"], ["custom", "Custom"]]}
          value={typeof range === "string" ? range : "custom"}
          onChange={(name) => {
            setCustom(name === "custom" && !custom);
            if (name !== "custom") change(viewOf(name));
          }}
        />
        <fieldset class="choice steps-on" aria-label="Zoom">
          {moves.map(([label, sign, a, b]) => (
            <button key={label} type="button" aria-label={label} title={label} disabled={!shown} onClick={() => shown && move(shown, a, b)}>
              {sign}
            </button>
          ))}
        </fieldset>
        <button
          type="button"
          class={stale ? "live stale" : "live"}
          aria-pressed={live}
          onClick={() => change(live ? { live: null } : { ...viewOf(presets.has(String(range)) ? range : "15m"), live: "1" })}
        >
          Live
        </button>
      </div>
      {custom && <CustomRange shown={shown} close={() => setCustom(false)} />}
    </>
  );
}
