import { tickText } from "./format";
import { isNumber, type Series, type Value } from "./series";

/** Text that a spreadsheet would take for a formula gets an apostrophe before it, as in the server's CSV. */
function cell(value: Value | undefined): string {
  if (value === undefined) return "";
  if (isNumber(value)) return String(value);
  const text = String(value).replace(/^(?='*([\t\r\n]|\s*[=+\-@＝＋－＠]))/, "'");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvOfRows(rows: (Value | undefined)[][]): Blob {
  return new Blob(rows.map((row) => `${row.map(cell).join(",")}\n`));
}

/** Has the columns of the server's CSV, and one for where each series is in a result, if any says so. */
export function csvOfSeries(all: Series[]): Blob {
  const keys = [...new Set(all.flatMap(({ labels }) => labels.map(([key]) => key)))].sort();
  const placed = all.some(({ place }) => place);
  const rows = all.flatMap(({ name, labels, points, place }) => {
    const values = [...keys.map((key) => new Map(labels).get(key)), ...(placed ? [place] : [])];
    return points.map(({ tick, value, lat, lon, elevation }) => {
      const time = `${tickText(tick, true).replace(" ", "T")}Z`;
      return [time, name, value, lat, lon, elevation === undefined ? undefined : elevation / 1000, ...values];
    });
  });
  return csvOfRows([["time", "class", "value", "latitude", "longitude", "elevation", ...keys, ...(placed ? ["key"] : [])], ...rows]);
}
