import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useFirstRows } from "./useFirstRows";
import { usePages } from "./usePages";

export interface Column<Row> {
  heading: ComponentChildren;
  cell: (row: Row) => ComponentChildren;
  /** A row without a key comes last, in either direction. */
  sortKey?: (row: Row) => number | string | undefined;
  largestFirst?: boolean;
  /** The table starts sorted by this column rather than by its first. */
  sortsAtFirst?: boolean;
  class?: string;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowClass?: (row: Row) => string;
  isPinned?: (row: Row) => boolean;
  /** A page at a time, for lists that are too long ever to show whole. */
  paged?: boolean;
  /** What a row shows when it is expanded, if anything. */
  expansion?: (row: Row) => ComponentChildren;
}

const collator = new Intl.Collator("en", { numeric: true });

function sorted<Row>(rows: Row[], column: Column<Row> | undefined, descending: boolean): Row[] {
  return rows
    .map((row) => ({ row, key: column?.sortKey?.(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined)
        return Number(a === undefined) - Number(b === undefined);
      const order = typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b);
      return descending ? -order : order;
    })
    .map(({ row }) => row);
}

function firstOrder<Row>(columns: Column<Row>[]) {
  const index = Math.max(
    columns.findIndex((column) => column.sortsAtFirst),
    0,
  );
  return { index, descending: Boolean(columns[index]?.largestFirst) };
}

function TableRow<Row>({ row, table }: { row: Row; table: TableProps<Row> }) {
  const [expandedRow, expand] = useState<Row>();
  const expansion = table.expansion?.(row);
  const expanded = expandedRow === row;
  return (
    <>
      <tr class={table.rowClass?.(row)}>
        {table.expansion && (
          <td class="toggle">
            {expansion && (
              <button
                type="button"
                aria-label="Details"
                aria-expanded={expanded}
                onClick={() => expand(expanded ? undefined : row)}
              />
            )}
          </td>
        )}
        {table.columns.map((column) => (
          <td class={column.class}>{column.cell(row)}</td>
        ))}
      </tr>
      {expanded && (
        <tr class="expansion">
          <td />
          <td colSpan={table.columns.length}>{expansion}</td>
        </tr>
      )}
    </>
  );
}

export function SortableTable<Row>(table: TableProps<Row>) {
  const { label, columns, rows, isPinned } = table;
  const [chosen, setOrder] = useState(() => firstOrder(columns));
  const order = columns[chosen.index] ? chosen : firstOrder(columns);
  const ordered = useMemo(
    () => sorted(rows, columns[order.index], order.descending),
    [rows, columns, order.index, order.descending],
  );
  const [pages, firstRows] = [usePages(ordered), useFirstRows(ordered, { isPinned })];
  const { shown, control } = table.paged ? pages : firstRows;
  const heading = (column: Column<Row>, index: number) => {
    const current = index === order.index && column.sortKey;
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
            <tr>
              {table.expansion && <th class="toggle" aria-label="Details" />}
              {columns.map(heading)}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <TableRow row={row} table={table} />
            ))}
          </tbody>
        </table>
      </div>
      {control}
    </>
  );
}
