import { labelText, type Series } from "../lib/series";

export const colourCount = 8;

/** Returns the name of a CSS variable. */
export function colourName(index: number): string {
  return `--series-${index % colourCount}`;
}

export function colourValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** Gives the series that have the same labels one colour in every chart. Those of one class differ as long as there are colours. */
export function coloursOf(all: Series[]): (series: Series) => string {
  const chosen = new Map<string, number>();
  for (const [labels, same] of Map.groupBy(all, labelText)) {
    const beside = all.filter(({ name }) => same.some((one) => one.name === name)).map((one) => chosen.get(labelText(one)));
    const uses = (among: (number | undefined)[], colour: number) => among.filter((used) => used === colour).length;
    const costs = Array.from({ length: colourCount }, (_, i) => uses(beside, i) * all.length + uses([...chosen.values()], i));
    chosen.set(labels, costs.indexOf(Math.min(...costs)));
  }
  return (series) => colourName(chosen.get(labelText(series)) ?? 0);
}

/** Gives each value of some events a colour, of which false has none. */
export function eventColours(all: Series[]): Map<string, string> {
  const values = [...new Set(all.flatMap(({ points }) => points.map(({ value }) => String(value))))].sort().reverse();
  return new Map(values.map((value, i) => [value, value === "false" ? "--muted" : colourName(i)]));
}
