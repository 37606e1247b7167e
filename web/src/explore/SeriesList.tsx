import { change } from "../lib/address";
import { count } from "../lib/format";
import { labelText, type Series } from "../lib/series";

/** The most series that are charted at once. */
export const maxPicked = 40;

export function idOf(series: Series): string {
  return series.attributes[".uuid"] as string;
}

export function SeriesList({ listed, total, picked }: { listed: Series[]; total: number; picked: string[] }) {
  const pick = (ids: string[]) => change({ pick: ids.join(",") });
  const classes = [...new Set(listed.map(({ name }) => name))];
  return (
    <aside class="card series" aria-label="Series">
      <div class="row between">
        <b>{count(total)} series</b>
        <span class="row">
          <button type="button" class="link" onClick={() => pick(listed.slice(0, maxPicked).map(idOf))}>
            {listed.length > maxPicked ? `First ${maxPicked}` : "All"}
          </button>
          <button type="button" class="link" onClick={() => pick([])}>
            None
          </button>
        </span>
      </div>
      {total > listed.length && (
        <p class="notice" role="status">
          Too many to list: here are {count(listed.length)}. Add a class or a label to the search to narrow it.
        </p>
      )}
      {picked.length >= maxPicked && <p class="muted">At most {maxPicked} are shown at once. A script can combine more.</p>}
      <div class="list">
        {classes.map((name) => (
          <fieldset key={name}>
            <legend>{name}</legend>
            {listed
              .filter((series) => series.name === name)
              .map((series) => {
                const id = idOf(series);
                const on = picked.includes(id);
                return (
                  <label key={id}>
                    <input
                      type="checkbox"
                      checked={on}
                      disabled={!on && picked.length >= maxPicked}
                      onChange={() => pick(on ? picked.filter((other) => other !== id) : [...picked, id])}
                    />
                    <span>{labelText(series) || "no labels"}</span>
                  </label>
                );
              })}
          </fieldset>
        ))}
      </div>
    </aside>
  );
}
