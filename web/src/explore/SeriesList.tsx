import { useState } from "preact/hooks";
import { change } from "../lib/address";
import { count } from "../lib/format";
import { useLoading } from "../lib/loading";
import { fullName, labelText, type Series } from "../lib/series";
import { useSession } from "../lib/session";
import { Busy, Failure } from "../parts/Notices";
import { type Matches, matchesOf } from "./matches";
import { idOf } from "./points";

/** The most series that are charted at once. */
export const maxPicked = 40;

/** Among more series than are listed, a class with more than this starts closed. */
const openSeries = 20;

function pick(ids: string[]): void {
  change({ pick: ids.join(",") });
}

function Tick({ series, text, ids }: { series: Series; text: string; ids: string[] }) {
  const id = idOf(series);
  const on = ids.includes(id);
  return (
    <label>
      <input
        type="checkbox"
        checked={on}
        disabled={!on && ids.length >= maxPicked}
        onChange={() => pick(on ? ids.filter((other) => other !== id) : [...ids, id])}
      />
      <span>{text}</span>
    </label>
  );
}

interface ClassProps {
  name: string;
  total: number;
  /** Those of its series that the search has listed. */
  listed: Series[];
  matches: Matches;
  ids: string[];
}

/** Fetches its series once it is opened, unless the search has listed them all. */
function Class({ name, total, listed, matches, ids }: ClassProps) {
  const { server } = useSession();
  const isWhole = listed.length === total;
  const [open, setOpen] = useState(isWhole && (matches.listed.length === matches.series || total <= openSeries));
  const more = useLoading(open && !isWhole ? String(total) : null, (signal) => matchesOf(server, matches.reading, signal, name));
  const shown = more.value?.listed ?? listed;
  const ticks = listed.filter((series) => ids.includes(idOf(series))).length;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{name}</b> <span class="muted">{!open && ticks > 0 ? `${ticks} of ${count(total)}` : count(total)}</span>
      </summary>
      {open && shown.map((series) => <Tick key={idOf(series)} series={series} text={labelText(series) || "no labels"} ids={ids} />)}
      <Busy when={more.busy}>Listing…</Busy>
      <Failure error={more.error} again={more.again} />
      {more.value && shown.length < total && (
        <p class="muted">These are the first {count(shown.length)}. Add a label or a word to the search to narrow it.</p>
      )}
    </details>
  );
}

/** ids are the series that are shown, and picked those of them whose names are known. */
export function SeriesList({ matches, ids, picked }: { matches: Matches; ids: string[]; picked: Series[] }) {
  const { listed, classes, classCount, series: total } = matches;
  const byClass = Map.groupBy(listed, ({ name }) => name);
  const unlisted = picked.filter((series) => !listed.some((other) => idOf(other) === idOf(series)));
  return (
    <aside class="card series" aria-label="Series">
      <div class="row between">
        <b>{count(total)} series</b>
        <span class="row">
          <button type="button" class="link" onClick={() => pick(listed.slice(0, maxPicked).map(idOf))}>
            {total > maxPicked ? `First ${maxPicked}` : "All"}
          </button>
          <button type="button" class="link" onClick={() => pick([])}>
            None
          </button>
        </span>
      </div>
      {ids.length < total && ids.length > 0 && <p class="muted">{ids.length} are ticked.</p>}
      {ids.length >= maxPicked && <p class="muted">At most {maxPicked} are shown at once. A script can combine more.</p>}
      <div class="list">
        {classes.map(({ name, series }) => (
          <Class key={name} name={name} total={series} listed={byClass.get(name) ?? []} matches={matches} ids={ids} />
        ))}
        {classCount > classes.length && <p class="muted">And {count(classCount - classes.length)} more classes. Search to find them.</p>}
      </div>
      {unlisted.length > 0 && (
        <fieldset class="list ticked">
          <legend>Also ticked</legend>
          {unlisted.map((series) => (
            <Tick key={idOf(series)} series={series} text={fullName(series)} ids={ids} />
          ))}
        </fieldset>
      )}
    </aside>
  );
}
