import type { ComponentChildren } from "preact";

interface Props {
  label: string;
  /** A name that starts with # is that of a column of numbers. */
  columns: string[];
  rows: ComponentChildren[][];
}

/** A table that scrolls sideways where the screen is narrow. */
export function Table({ label, columns, rows }: Props) {
  const align = (i: number) => (columns[i]?.startsWith("#") ? "number" : undefined);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="scrolls" aria-label={`${label}, table`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((name, i) => (
              <th key={name} class={align(i)}>
                {name.replace(/^#/, "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, i) => (
                <td key={i} class={align(i)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
