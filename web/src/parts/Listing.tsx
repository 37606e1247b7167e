import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../lib/format";
import type { Loading } from "../lib/loading";
import { Age } from "./Age";
import { Busy, Failure } from "./Notices";
import { Table } from "./Table";

interface Props<T> {
  title: string;
  loading: Loading<unknown>;
  /** The latest first. It is absent until they have loaded. */
  items?: T[];
  empty: string;
  search: string;
  /** Returns what a search looks through. */
  textOf: (item: T) => string;
  columns: string[];
  cellsOf: (item: T) => ComponentChildren[];
  /** Goes beside the title. */
  tools?: ComponentChildren;
  /** Goes above the table. */
  children?: ComponentChildren;
}

const maxRows = 50;

/** How often a listing is fetched again, in milliseconds. */
export const listingPause = 3000;

/** Returns some items by a date of theirs, the latest first. */
export function latestFirst<T>(items: T[] | undefined, dateOf: (item: T) => string): T[] | undefined {
  return items?.toSorted((a, b) => Date.parse(dateOf(b)) - Date.parse(dateOf(a)));
}

/** A table of the latest items that have what is typed. */
export function Listing<T>({ title, loading, items, empty, search, textOf, columns, cellsOf, tools, children }: Props<T>) {
  const [text, setText] = useState("");
  const matches = (items ?? []).filter((item) => textOf(item).toLowerCase().includes(text.trim().toLowerCase()));
  const hasItems = items !== undefined && items.length > 0;
  return (
    <section class="card stack" aria-label={title}>
      <div class="row between">
        <div class="row">
          <h2>{title}</h2>
          <Age of={loading} />
        </div>
        <div class="row">
          {hasItems && (
            <input
              type="search"
              aria-label={search}
              placeholder={search}
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          )}
          {tools}
        </div>
      </div>
      <Failure error={loading.error} again={loading.again} />
      <Busy when={loading.busy && !items}>Fetching…</Busy>
      {children}
      {items && matches.length === 0 && <p class="muted">{hasItems ? "None matches." : empty}</p>}
      {matches.length > 0 && <Table label={title} columns={columns} rows={matches.slice(0, maxRows).map(cellsOf)} />}
      {matches.length > maxRows && (
        <p class="muted">
          These are the latest {maxRows} of {count(matches.length)}. Search to find others.
        </p>
      )}
    </section>
  );
}
