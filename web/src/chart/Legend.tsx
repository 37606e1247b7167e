import { excerpt, tickText } from "../lib/format";
import { labelText } from "../lib/series";
import { indexAt, type Line } from "./lines";
import type { Cursor, Look } from "./options";

interface Props {
  lines: Line[];
  look: Look;
  cursor?: Cursor;
  hidden: number[];
  onToggle: (index: number) => void;
}

/** Shows of each line the point under the pointer, or else its last. Each comes with its own time, since lines seldom share theirs. */
export function Legend({ lines, look, cursor, hidden, onToggle }: Props) {
  return (
    <ul class="legend">
      {lines.map((line, i) => {
        const index = cursor ? indexAt(line, cursor.x, cursor.reach) : line.xs.length - 1;
        const point = line.series.points[index ?? -1];
        const name = excerpt(labelText(line.series), 120) || "value";
        return (
          <li key={i}>
            {look.events ? (
              <span class="name">{lines.length > 1 ? `${i + 1}. ${name}` : name}</span>
            ) : (
              <button type="button" class="name" title="Hide or show" aria-pressed={!hidden.includes(i)} onClick={() => onToggle(i)}>
                <span class="swatch" style={{ background: `var(${look.colours[i]})` }} /> {name}
              </button>
            )}
            <span>
              {point && <b>{excerpt(String(point.value), 120)}</b>}{" "}
              <time class="muted">{point ? `at ${look.plain ? point.tick : tickText(point.tick, look.utc)}` : "no point here"}</time>
            </span>
          </li>
        );
      })}
    </ul>
  );
}
