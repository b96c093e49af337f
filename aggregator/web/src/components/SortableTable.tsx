import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useFirstRows } from "./useFirstRows";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ComponentChildren;
  /** A row without a key comes last, in either direction. */
  sortKey?: (row: Row) => number | string | undefined;
  largestFirst?: boolean;
  class?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  /** In the order of the first column. */
  rows: Row[];
  rowClass?: (row: Row) => string;
  isPinned?: (row: Row) => boolean;
}

const collator = new Intl.Collator("en", { numeric: true });

function sorted<Row>(rows: Row[], column: Column<Row> | undefined, descending: boolean): Row[] {
  return [...rows].sort((left, right) => {
    const [a, b] = [column?.sortKey?.(left), column?.sortKey?.(right)];
    if (a === undefined || b === undefined)
      return Number(a === undefined) - Number(b === undefined);
    const order = typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b);
    return descending ? -order : order;
  });
}

export function SortableTable<Row>({ label, columns, rows, rowClass, isPinned }: Props<Row>) {
  const [order, setOrder] = useState({ index: 0, descending: false });
  const { shown, control } = useFirstRows(
    sorted(rows, columns[order.index], order.descending),
    isPinned,
  );
  const heading = (column: Column<Row>, index: number) => {
    const current = index === order.index;
    const descending = current ? !order.descending : Boolean(column.largestFirst);
    const way = order.descending ? "descending" : "ascending";
    return (
      <th scope="col" class={column.class} aria-sort={current ? way : undefined}>
        {column.sortKey ? (
          <button type="button" onClick={() => setOrder({ index, descending })}>
            {column.heading}
          </button>
        ) : (
          column.heading
        )}
      </th>
    );
  };
  return (
    <>
      <div class="panel scrolls" role="group" aria-label={label} tabIndex={0}>
        <table>
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr class={rowClass?.(row)}>
                {columns.map((column) => (
                  <td class={column.class}>{column.cell(row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {control}
    </>
  );
}
