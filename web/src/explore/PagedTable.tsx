import { useState } from "preact/hooks";
import { useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { Busy, Failure } from "../parts/Notices";
import { PointTable, pageRows, rowsOf } from "../parts/PointTable";
import { fetchSeries, livePause } from "./points";
import { boundsOf, type Range, spanAt } from "./range";

/** Every point, not an outline, fetched a page at a time. It needs a new key when the series or the range change. */
export function PagedTable({ ids, range, live }: { ids: string[]; range: Range; live: boolean }) {
  const { server } = useSession();
  const [ends, setEnds] = useState<bigint[]>([]); // of the pages after the first
  const page = useLoading(
    `${ends.at(-1)} ${live}`,
    async (signal) => {
      const { start, end } = boundsOf(spanAt(range, server.now()));
      const all = rowsOf(await fetchSeries(server, ids, { start, end: ends.at(-1) ?? end, count: pageRows + 1 }, signal));
      const last = all[pageRows - 1]?.tick ?? start; // a page takes all the points of its last timestamp
      const rows = all.filter(({ tick }) => tick >= last);
      return { rows, next: all[rows.length]?.tick };
    },
    () => live && ends.length === 0 && livePause,
  );
  const next = page.busy ? undefined : page.value?.next;
  return (
    <>
      <Failure error={page.error} again={page.again} />
      {page.value && (
        <PointTable
          rows={page.value.rows}
          newer={ends.length > 0 ? () => setEnds(ends.slice(0, -1)) : undefined}
          older={next === undefined ? undefined : () => setEnds([...ends, next])}
        />
      )}
      <Busy when={page.busy}>Fetching points…</Busy>
    </>
  );
}
