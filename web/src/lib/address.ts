import { useEffect, useState } from "preact/hooks";

/** What the part of the address after # says: the page, and its view. Browsers never send that part. */
export interface Address {
  page: string;
  view: URLSearchParams;
}

function current(): Address {
  const [, page = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { page, view: new URLSearchParams(query) };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(current);
  useEffect(() => {
    const follow = () => setAddress(current());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return address;
}

export function link(page: string, view: Record<string, string | null> = {}): string {
  const query = new URLSearchParams(Object.entries(view).filter((entry): entry is [string, string] => entry[1] !== null));
  return query.size > 0 ? `#/${page}?${query}` : `#/${page}`;
}

/** Changes parts of the view, and removes those that are null. Back undoes it, unless it amends the change before. */
export function change(parts: Record<string, string | null>, amend = false): void {
  const { page, view } = current();
  location[amend ? "replace" : "assign"](link(page || "explore", { ...Object.fromEntries(view), ...parts }));
}
