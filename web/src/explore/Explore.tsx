import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Address, change } from "../lib/address";
import { useLoading } from "../lib/loading";
import { selectorOf } from "../lib/selector";
import { byName, type SeriesJSON, seriesOf } from "../lib/series";
import { useSession } from "../lib/session";
import { Busy, Failure, Needs } from "../parts/Notices";
import { SelectorBox } from "../parts/SelectorBox";
import { Picked } from "./Picked";
import { idOf, maxPicked, SeriesList } from "./SeriesList";
import { Welcome } from "./Welcome";

const maxListed = 200;
/** Until the user picks, a search with this few matches shows them all, and any other its first. */
const [pickedWhole, pickedFirst] = [20, 6];

function Search({ view }: Address) {
  const { server } = useSession();
  const search = view.get("q") ?? "";
  const [text, setText] = useState(search);
  const submitted = useRef(search);
  useLayoutEffect(() => {
    if (search !== submitted.current) setText(search); // by Back or a link; otherwise the user may be typing on
    submitted.current = search;
  }, [search]);
  const live = view.has("live");
  const found = useLoading(
    `${live} ${search}`,
    async (signal) => {
      const selector = selectorOf(search);
      const some = await server.ask<SeriesJSON[]>("find", { selector, format: "json", showuuid: "true", gcount: maxListed }, signal);
      const total = some.length < maxListed ? some.length : await server.ask<number>("find", { selector, format: "count" }, signal);
      const listed = [...new Map(some.map(seriesOf).map((series) => [idOf(series), series])).values()]; // several selectors may match one
      return { search, listed: listed.sort(byName), total: total - some.length + listed.length };
    },
    (value) => (value?.total === 0 && !search ? 2000 : live && 5000),
  );
  const submit = (next: string) => {
    submitted.current = next.trim();
    if (next.trim() === search) found.again();
    else change({ q: next.trim() || null, pick: null });
  };

  const { listed = [], total = 0 } = found.value ?? {};
  if (found.value?.search === "" && total === 0 && !search && !found.error) return <Welcome onWritten={found.again} />;
  const picked = view.get("pick")?.split(",").filter(Boolean) ?? listed.slice(0, total <= pickedWhole ? total : pickedFirst).map(idOf);
  return (
    <div class="stack">
      <h1 class="unseen">Explore</h1>
      <form
        class="row search"
        onSubmit={(event) => {
          event.preventDefault();
          submit(text);
        }}
      >
        <SelectorBox
          label="Search series"
          placeholder="temp, room=kitchen, or a selector such as ~cpu.*{host=a}"
          value={text}
          onInput={setText}
          onFinal={submit}
        />
        <button type="submit" class="primary">
          Search
        </button>
      </form>
      <Failure error={found.error} again={found.again} />
      <div class="floating">
        <Busy when={found.busy}>Searching…</Busy>
      </div>
      {found.value && total === 0 && (
        <p class="card empty">No series matches. Try a part of a class, such as temp, or a label, such as room=kitchen.</p>
      )}
      {total > 0 && (
        <div class="explore">
          <SeriesList listed={listed} total={total} picked={picked} />
          <Picked ids={picked.slice(0, maxPicked)} view={view} />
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
