import { useState } from "preact/hooks";
import { csvOfRows } from "../lib/csv";
import { boundsOfDays } from "../lib/days";
import { count, counted, dateText, zoneName } from "../lib/format";
import { useLoading } from "../lib/loading";
import { linesOf } from "../lib/server";
import { useSession } from "../lib/session";
import { Download } from "../parts/Download";
import { submitting } from "../parts/Fields";
import { Listing, latestFirst } from "../parts/Listing";
import { Needs } from "../parts/Notices";
import { nobody, selectorOfWhose, type Whose, WhoseFields } from "../parts/Whose";
import { useTokens } from "./Tokens";

interface Access {
  time: string;
  token: string;
  action: string;
  via?: string;
  subject?: string;
  series: number;
  points: number;
  wide?: boolean;
  detail?: string;
}

const columns = ["time", "token", "action", "via", "subject", "series", "points", "wide", "detail"] as const;

function actionText({ action, via, subject, wide, detail }: Access): string {
  return [action, subject, via && via !== action && `by ${via}`, wide && "(which may have touched these)", detail]
    .filter(Boolean)
    .join(" ");
}

/** Says where the trail is not whole, which a search of the table could hide. */
function Flaws({ accesses }: { accesses: Access[] }) {
  const [gaps, tampered] = ["gap", "tampered"].map((flaw) => accesses.filter(({ action }) => action === flaw).length) as [number, number];
  return (
    <>
      {tampered > 0 && (
        <p class="notice bad" role="alert">
          The trail was altered in {counted(tampered, "place")}. Search for “tampered”.
        </p>
      )}
      {gaps > 0 && <p class="notice warn">The trail has {counted(gaps, "gap")}, where a server may not have recorded its last accesses.</p>}
    </>
  );
}

function Trail() {
  const { server, utc } = useSession();
  const [whose, setWhose] = useState(nobody);
  const [asked, setAsked] = useState<Whose | null>(null);
  const params = asked && { selector: selectorOfWhose(asked) || undefined, ...boundsOfDays(asked.days, utc) };
  const trail = useLoading(params && JSON.stringify(params), async (signal) => {
    return (await linesOf(await server.form("audit", params ?? {}, signal))).map((line): Access => JSON.parse(line));
  });
  const names = new Map(useTokens(false).value?.map(({ id, name }) => [id, name]));
  const tokenText = ({ token }: Access) => (names.get(token) ? `${names.get(token)} (${token})` : token);
  const accesses = trail.busy ? undefined : latestFirst(trail.value, ({ time }) => time);
  const csv = async () => csvOfRows([[...columns], ...(accesses ?? []).map((access) => columns.map((column) => access[column]))]);
  const search = () => {
    setAsked(whose);
    trail.again();
  };
  return (
    <>
      <form class="card stack" onSubmit={submitting(search)}>
        <h2>Who touched this data?</h2>
        <WhoseFields
          whose={whose}
          optional
          onInput={(changed) => {
            setWhose(changed);
            setAsked(null);
          }}
        />
        <div class="row">
          <button type="submit" class="primary">
            Search
          </button>
          <span class="muted">The days are those of the accesses, in {zoneName(utc)}. Without a label it lists all of the app’s.</span>
        </div>
      </form>
      {asked && (
        <Listing
          title="Accesses"
          loading={trail}
          items={accesses}
          empty="The trail has no such access."
          search="Search by token or action"
          textOf={(access) => `${tokenText(access)} ${actionText(access)}`}
          tools={Boolean(accesses?.length) && <Download label="Download CSV" file="audit.csv" get={csv} />}
          columns={[`Time (${zoneName(utc)})`, "Token", "Action", "#Series", "#Points"]}
          cellsOf={(access) => [
            <time key="time">{dateText(access.time, utc)}</time>,
            tokenText(access),
            actionText(access),
            count(access.series),
            count(access.points),
          ]}
        >
          <Flaws accesses={accesses ?? []} />
        </Listing>
      )}
    </>
  );
}

export function Audit() {
  return (
    <div class="stack narrow">
      <h1>Audit trail</h1>
      <Needs scope="audit" to="see who has read or changed data">
        <Trail />
      </Needs>
    </div>
  );
}
