import { useRef } from "preact/hooks";
import { Charts } from "../chart/Charts";
import { bytes, count, counted } from "../lib/format";
import { useLoading } from "../lib/loading";
import type { Series } from "../lib/series";
import { useSession } from "../lib/session";
import { Age } from "../parts/Age";
import { Busy, Failure } from "../parts/Notices";
import { Table } from "../parts/Table";
import { Tiles } from "../parts/Tiles";

interface Daemon {
  role: string;
  url: string;
  problem?: string;
  problems?: string[];
  shard?: string;
  partitions?: number[];
  written: number;
  read: number;
  lag: number;
  uncommitted: number;
  headBytes: number;
  pendingSweeps: number;
}

interface Status {
  daemons: Daemon[];
  series: number;
  tableBytes: number;
  logBytes?: number;
  erasures: Record<string, number>;
  problems: string[];
}

function stateOf(daemon: Daemon): string {
  if (daemon.problem) return "not ready";
  return daemon.problems?.length ? "impaired" : "ready";
}

const [pause, keptSamples] = [2000, 150];

function total({ daemons }: Status, figure: "written" | "read" | "lag"): number {
  return daemons.reduce((sum, daemon) => sum + daemon[figure], 0);
}

function rate(perSecond: number): string {
  return perSecond < 10 ? String(Number(perSecond.toFixed(1))) : count(perSecond);
}

/** The deployment as a whole, for a token with the admin scope. */
export function Daemons() {
  const { server } = useSession();
  const samples = useRef<{ at: number; status: Status }[]>([]);
  const loading = useLoading(
    "",
    async (signal) => {
      const status = await server.json<Status>("status", { signal });
      samples.current = [...samples.current.slice(-keptSamples), { at: server.now(), status }];
      const rates = (["written", "read"] as const).map(
        (figure): Series => ({
          name: "Points a second",
          labels: [["points", figure]],
          attributes: {},
          points: samples.current.map(({ at, status }) => ({ tick: BigInt(at) * 1000n, value: total(status, figure) })),
        }),
      );
      return { status, rates, at: server.now() };
    },
    () => pause,
  );
  if (!loading.value || loading.error) {
    return (
      <>
        <Failure error={loading.error} again={loading.again} />
        <Busy when={loading.busy}>Asking the daemons…</Busy>
      </>
    );
  }
  const { status, rates, at } = loading.value;
  const waiting = Object.values(status.erasures).reduce((sum, n) => sum + n, 0);
  return (
    <>
      <div class={`notice ${status.problems.length > 0 ? "bad" : "good"}`} role="status">
        <div>
          <strong>{status.problems.length > 0 ? "Something is wrong." : "All is well."}</strong>
          {waiting > 0 && ` ${counted(waiting, "erasure is", "erasures are")} under way.`}
          {status.problems.map((problem) => (
            <p key={problem}>{problem}</p>
          ))}
        </div>
        <Age of={loading} />
      </div>
      <Tiles
        figures={[
          ["Series in memory, in all apps", count(status.series)],
          ["Table on disk", bytes(status.tableBytes)],
          ["Log on disk", status.logBytes === undefined ? "not known" : bytes(status.logBytes)],
          ["Points written a second", rate(total(status, "written"))],
          ["Points read a second", rate(total(status, "read"))],
          ["Lag, in log records", count(total(status, "lag"))],
        ]}
      />
      <Charts series={rates} note="since this page was opened" span={[Math.min(at - 60_000, samples.current[0]?.at ?? at), at]} />
      <section class="card stack">
        <h2>Daemons</h2>
        <Table
          label="Daemons"
          columns={["Role", "Address", "State", "#Written/s", "#Read/s", "#Partitions", "#Lag", "#To replay", "#In memory", "#To sweep"]}
          rows={status.daemons.map((daemon) => [
            `${daemon.role} ${daemon.shard ?? ""}`,
            daemon.url,
            <span key="state" class={`badge ${stateOf(daemon) === "ready" ? "good" : "bad"}`}>
              {stateOf(daemon)}
            </span>,
            rate(daemon.written),
            rate(daemon.read),
            ...[daemon.partitions?.length ?? 0, daemon.lag, daemon.uncommitted].map(count),
            bytes(daemon.headBytes),
            count(daemon.pendingSweeps),
          ])}
        />
        <p class="muted">
          Lag is log records not yet applied, and to replay those that a restart would read again. In memory is points that are in the log
          but not yet in the table. To sweep is series whose deleted points are hidden but not yet removed.
        </p>
      </section>
    </>
  );
}
