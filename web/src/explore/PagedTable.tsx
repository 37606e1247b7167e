import { useState } from "preact/hooks";
import type { Span } from "../chart/lines";
import { useLoading } from "../lib/loading";
import { useSession } from "../lib/session";
import { Busy, Failure } from "../parts/Notices";
import { PointTable, pageRows, rowsOf } from "../parts/PointTable";
import { fetchSeries } from "./points";
import { boundsOf } from "./range";

/** Every point, not an outline, fetched a page at a time. It needs a new key when the series or the range change. */
export function PagedTable({ ids, span }: { ids: string[]; span?: Span }) {
  const { server } = useSession();
  const [ends, setEnds] = useState<bigint[]>([]); // of the pages after the first
  const page = useLoading(`${ends.at(-1) ?? span}`, async (signal) => {
    const { start, end } = boundsOf(span);
    const all = rowsOf(await fetchSeries(server, ids, { start, end: ends.at(-1) ?? end, count: pageRows + 1 }, signal));
    const last = all[pageRows - 1]?.tick ?? start; // a page takes all the points of its last timestamp
    const rows = all.filter(({ tick }) => tick >= last);
    return { rows, next: all[rows.length]?.tick };
  });
  const next = page.value?.next === ends.at(-1) ? undefined : page.value?.next; // while it is the last page's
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
      <Busy when={page.busy && !page.value}>Fetching points…</Busy>
    </>
  );
}
