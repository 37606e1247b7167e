import { excerpt, tickText, zoneName } from "../lib/format";
import { fullName, type Point, type Series } from "../lib/series";
import { useSession } from "../lib/session";
import { Table } from "./Table";

export const pageRows = 100;

export interface Row extends Point {
  series: Series;
}

/** Returns the points of all the series, the newest first. */
export function rowsOf(all: Series[]): Row[] {
  return all.flatMap((series) => series.points.map((point) => ({ ...point, series }))).sort((a, b) => Number(b.tick - a.tick));
}

interface Props {
  rows: Row[];
  /** Absent at either end. */
  newer?: () => void;
  older?: () => void;
}

export function PointTable({ rows, newer, older }: Props) {
  const { utc } = useSession();
  const placed = rows.some(({ lat }) => lat !== undefined);
  const raised = rows.some(({ elevation }) => elevation !== undefined);
  return (
    <div class="card stack">
      <Table
        label="Points"
        columns={[
          `Time (${zoneName(utc)})`,
          "#Value",
          "Series",
          ...(placed ? ["#Latitude", "#Longitude"] : []),
          ...(raised ? ["#Elevation (m)"] : []),
        ]}
        rows={rows.map(({ tick, series, value, lat, lon, elevation }) => [
          <time key="time">{tickText(tick, utc)}</time>,
          excerpt(String(value), 2000),
          fullName(series),
          ...(placed ? [lat?.toFixed(6), lon?.toFixed(6)] : []),
          ...(raised ? [elevation === undefined ? "" : elevation / 1000] : []),
        ])}
      />
      {(newer || older) && (
        <div class="row end steps-on">
          <button type="button" aria-disabled={!newer} onClick={newer}>
            Newer
          </button>
          <button type="button" aria-disabled={!older} onClick={older}>
            Older
          </button>
        </div>
      )}
    </div>
  );
}
