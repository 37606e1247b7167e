import { spanOf } from "../chart/Charts";
import { change } from "../lib/address";
import { useAction } from "../lib/loading";
import { Problem } from "../lib/problems";
import { allTime, fullName, type Series } from "../lib/series";
import { useSession } from "../lib/session";
import { Busy, Failure } from "../parts/Notices";
import { fetchSeries, idOf } from "./points";
import { viewOf } from "./range";

const fewestOutlined = 8;

/** Names the ticked series that have no points in the range, and offers the range of each. */
export function Pointless({ series, live }: { series: Series[]; live: boolean }) {
  const { server } = useSession();
  const looking = useAction();
  const showRange = (one: Series) =>
    looking.run(async (signal) => {
      const found = await fetchSeries(server, [idOf(one)], { ...allTime, outline: fewestOutlined }, signal);
      if (found.length === 0) throw new Problem(`${fullName(one)} has no points at any time.`, "", 404);
      change(viewOf(spanOf(found)));
    });
  return (
    <section class="card stack" aria-label="Without points">
      <b>{live ? "No points in this range yet. New ones show as they arrive." : "No points in this range:"}</b>
      <ul class="names">
        {series.map((one) => (
          <li key={idOf(one)}>
            {fullName(one)}{" "}
            <button type="button" class="link" onClick={() => showRange(one)}>
              Show its range
            </button>
          </li>
        ))}
      </ul>
      <Busy when={looking.busy} stop={looking.stop}>
        Looking…
      </Busy>
      <Failure error={looking.error} />
    </section>
  );
}
