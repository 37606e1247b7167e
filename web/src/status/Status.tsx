import { link } from "../lib/address";
import { count } from "../lib/format";
import { useLoading } from "../lib/loading";
import { escapeName } from "../lib/selector";
import { useSession } from "../lib/session";
import { Age } from "../parts/Age";
import { Busy, Failure, Needs } from "../parts/Notices";
import { Table } from "../parts/Table";
import { Daemons } from "./Daemons";

interface Cardinality {
  series: number;
  classes: { name: string; series: number }[];
  labels: { key: string; values: number; series: number }[];
}

/** A count goes through every series, and into the audit trail. So it is asked for less often than the status, unless there are none. */
const [pause, emptyPause] = [15_000, 2000];

/** What makes the series of the token's own app. */
function Largest() {
  const { server } = useSession();
  const loading = useLoading(
    "",
    (signal) => server.ask<Cardinality>("cardinality", { top: 10 }, signal),
    (value) => (value?.series ? pause : emptyPause),
  );
  const { series, classes = [], labels = [] } = loading.value ?? {};
  return (
    <>
      <Failure error={loading.error} again={loading.again} />
      <Busy when={loading.busy}>Counting series…</Busy>
      {series === 0 && (
        <p class="card empty">
          This app has no series yet. <Age of={loading} />
        </p>
      )}
      {classes.length > 0 && (
        <div class="halves">
          <section class="card stack">
            <div class="row between">
              <h2>Classes with the most series</h2>
              <Age of={loading} />
            </div>
            <Table
              label="Classes"
              columns={["Class", "Share of this app", "#Series"]}
              rows={classes.map((one) => [
                <a key="name" href={link("explore", { q: `${escapeName(one.name)}{}` })}>
                  {one.name}
                </a>,
                <progress key="share" aria-label="Share" value={one.series} max={series} />,
                count(one.series),
              ])}
            />
          </section>
          <section class="card stack">
            <div class="row between">
              <h2>Labels with the most values</h2>
              <Age of={loading} />
            </div>
            <Table
              label="Labels"
              columns={["Label", "#Values", "#Series"]}
              rows={labels.map((one) => [one.key, count(one.values), count(one.series)])}
            />
          </section>
        </div>
      )}
    </>
  );
}

export function Status() {
  return (
    <div class="stack wide">
      <h1 class="unseen">Status</h1>
      <Needs scope="admin" to="see the daemons">
        <Daemons />
      </Needs>
      <Needs scope="read" to="see which classes have the most series">
        <Largest />
      </Needs>
    </div>
  );
}
