import { useEffect, useState } from "preact/hooks";
import { counted } from "../lib/format";
import type { Loading } from "../lib/loading";

function agoText(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 120) return `${seconds} s ago`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min ago` : `${counted(Math.floor(seconds / 3600), "hour")} ago`;
}

/** Says how old the figures of a load are, and stands out while they cannot be renewed. */
export function Age({ of: { at, value, error } }: { of: Loading<unknown> }) {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  if (at === undefined || value === undefined) return null;
  const text = `${error ? "Out of date: from" : "As of"} ${agoText(Date.now() - at)}`;
  return <span class={error ? "age badge bad" : "age muted"}>{text}</span>;
}
