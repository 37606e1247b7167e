export function count(n: number): string {
  return Math.round(n).toLocaleString("en");
}

export function counted(n: number, one: string, many = `${one}s`): string {
  return `${count(n)} ${n === 1 ? one : many}`;
}

export function bytes(n: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 5);
  return `${Number((n / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

export function excerpt(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

export function zoneName(utc: boolean): string {
  return utc ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** Spells a time as a datetime-local field holds it, to the second. It is empty past the years that dates reach. */
export function fieldTime(milliseconds: number, utc: boolean): string {
  const shifted = new Date(milliseconds - (utc ? 0 : new Date(milliseconds).getTimezoneOffset() * 60_000));
  return Number.isNaN(shifted.getTime()) ? "" : shifted.toISOString().slice(0, -5);
}

export function parseFieldTime(text: string, utc: boolean): number {
  return Date.parse(utc ? `${text}Z` : text);
}

/** Spells a timestamp with as many decimals as it has. */
export function tickText(tick: bigint | number, utc: boolean): string {
  const whole = typeof tick === "bigint" ? tick : BigInt(Math.round(tick));
  const micros = ((whole % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const seconds = fieldTime(Number((whole - micros) / 1000n), utc).replace("T", " ");
  return seconds ? seconds + `.${String(micros).padStart(6, "0")}`.replace(/\.0{6}$|000$/, "") : `tick ${whole}`;
}

export function dateText(iso: string, utc: boolean): string {
  return fieldTime(Date.parse(iso), utc).replace("T", " ");
}
