import { rangeText } from "../lib/days";
import { count, counted, tickText, zoneName } from "../lib/format";
import { selectorText, unescapeName } from "../lib/selector";
import { allTime } from "../lib/series";
import { useSession } from "../lib/session";
import { Download } from "../parts/Download";
import { Needs } from "../parts/Notices";
import { Tiles } from "../parts/Tiles";
import type { Case, Part, Preview } from "./erasures";

interface Props {
  found: Case;
  preview: Preview;
  onAttributes: (attributes: boolean) => void;
  /** Returns the file of one part. */
  exportPart: (index: number, get: () => Promise<Blob>) => Promise<Blob>;
}

/** More series than this are seldom one person's. */
const manySeries = 10_000;

function Names({ sample, total }: { sample: string[]; total: number }) {
  return (
    <ul class="names">
      {sample.map((name) => (
        <li key={name}>{unescapeName(name.replace(/\{\}$/, "").replace(/\.app=[^,}]*,?/, ""))}</li>
      ))}
      {total > sample.length && <li class="muted">and {count(total - sample.length)} more</li>}
    </ul>
  );
}

/** Offers the series that match only by attribute, which are left unless they are asked for. */
function ByAttribute({ found: { attributes }, preview, onAttributes }: Props) {
  return (
    <>
      <p class="notice">
        Series that match only by an attribute may hold other people’s points too, as a shared car’s do. The export has them in any case.
      </p>
      {!attributes && <Names sample={preview.byAttributeSample} total={preview.byAttribute} />}
      <label class="check">
        <input type="checkbox" checked={attributes} onChange={() => onAttributes(!attributes)} />
        <span>Also erase the {count(preview.byAttribute)} series matched by attribute, with all their points in the range.</span>
      </label>
    </>
  );
}

/** Says so if the token's labels keep some of the person's series out of reach. */
export function Narrowed() {
  const labels = Object.entries(useSession().grant.labels ?? {}).map((pair) => pair.join("="));
  if (labels.length === 0) return null;
  return (
    <p class="notice warn">
      Your token reaches only series with {labels.join(", ")}. Any others of this person are neither counted nor erased.
    </p>
  );
}

export function PartText({ part }: { part: Part }) {
  const { utc } = useSession();
  const range = rangeText(part, utc);
  return (
    <span>
      <code>{selectorText(part.selector)}</code>, {range === "all time" ? range : `${range} (${zoneName(utc)})`}
    </span>
  );
}

/** Shows what a case matches, and exports it. */
export function Review(props: Props) {
  const { found, preview, exportPart } = props;
  const { server, utc } = useSession();
  const time = (tick?: number) => (tick === undefined ? "–" : tickText(tick, utc).replace(/\.\d+$/, ""));
  const download = (index: number, label: string, file: string) => {
    const { selector, start = allTime.start, end = allTime.end } = found.parts[index] as Part;
    const csv = (signal: AbortSignal) => exportPart(index, () => server.form("fetch", { selector, start, end, format: "csv" }, signal));
    return <Download key={index} label={label} file={file} get={csv} />;
  };
  return (
    <section class="card stack">
      <h2>2. Check it, and export it if they asked for a copy</h2>
      <Tiles
        figures={[
          ["Series", count(preview.series)],
          ["Points", count(preview.points)],
          [`First (${zoneName(utc)})`, time(preview.first)],
          [`Last (${zoneName(utc)})`, time(preview.last)],
        ]}
      />
      <Narrowed />
      {(preview.all || preview.series > manySeries) && (
        <p class="notice bad">
          {preview.wide ? `Take care: ${preview.wide}.` : "That is far more series than one person usually has."} If that is not meant,
          narrow the search with a label.
        </p>
      )}
      {preview.series === 0 && preview.byAttribute === 0 && (
        <p class="notice">
          Nothing matches. Check the spelling and the letter case. Erasing now would give a receipt that there was nothing.
        </p>
      )}
      {preview.parts && (
        <ol class="parts">
          {preview.parts.map(({ series, points }, i) => (
            <li key={i}>
              <PartText part={found.parts[i] as Part} />:{" "}
              <b>{points > 0 ? `${counted(points, "point")} in ${count(series)} series` : "no points"}</b>
            </li>
          ))}
        </ol>
      )}
      <Names sample={preview.sample} total={preview.series} />
      {preview.byAttribute > 0 && <ByAttribute {...props} />}
      {preview.points > 0 && (
        <Needs scope="read" to="export the data">
          <div class="row">
            {preview.parts?.map(({ points }, i) => points > 0 && download(i, `Export part ${i + 1} as CSV`, `export-${i + 1}.csv`)) ??
              download(0, "Export as CSV", "export.csv")}
          </div>
        </Needs>
      )}
    </section>
  );
}
