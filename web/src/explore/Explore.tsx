import type { Address } from "../lib/address";
import { useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { Busy, Failure, Needs } from "../parts/Notices";
import { search } from "./matches";
import { Picked } from "./Picked";
import { findSeries, idOf } from "./points";
import { SearchBar } from "./SearchBar";
import { maxPicked, SeriesList } from "./SeriesList";
import { Welcome } from "./Welcome";

/** Until the user ticks any, this many of a search's matches are shown. */
const pickedFirst = 20;

function Search({ view }: Address) {
  const { server } = useSession();
  const text = view.get("q") ?? "";
  const live = view.has("live");
  const found = useLoading(
    `${live} ${text}`,
    async (signal) => ({ text, ...(await search(server, text, signal)) }),
    (value) => (value?.series === 0 && !text ? 2000 : live && 5000),
  );
  const matches = found.value;
  const ticks = view.get("pick")?.split(",").filter(Boolean).slice(0, maxPicked);
  const ticked = useLoading(ticks?.length ? String(ticks) : null, (signal) => findSeries(server, ticks ?? [], signal));

  if (matches?.text === "" && matches.series === 0 && !text && !found.error) return <Welcome onWritten={found.again} />;
  const first = matches?.listed.slice(0, pickedFirst) ?? [];
  const ids = ticks ?? first.map(idOf);
  const picked = ticks ? (ticked.value ?? []).filter((series) => ticks.includes(idOf(series))) : first;
  return (
    <div class="stack">
      <h1 class="unseen">Explore</h1>
      <SearchBar search={text} again={found.again} />
      <Failure error={found.error} again={found.again} />
      <Failure error={ticked.error} again={ticked.again} />
      <div class="floating">
        <Busy when={found.busy}>Searching…</Busy>
      </div>
      {matches?.series === 0 && (
        <p class="card empty">No series matches. Try a part of a class or of a value, such as temp, or a label, such as room=kitchen.</p>
      )}
      {matches && (matches.series > 0 || ids.length > 0) && (
        <div class="explore">
          <SeriesList key={JSON.stringify(matches.reading)} matches={matches} ids={ids} picked={picked} />
          <Picked ids={ids} picked={picked} view={view} />
        </div>
      )}
    </div>
  );
}

export function Explore(address: Address) {
  return (
    <Needs scope="read" to="see series">
      <Search {...address} />
    </Needs>
  );
}
