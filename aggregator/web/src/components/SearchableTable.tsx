import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { SortableTable, type TableProps } from "./SortableTable";

const FILTER_FROM_ROWS = 12;

interface Props<Row> extends TableProps<Row> {
  search: { noun: string; hint: string; textOf: (row: Row) => string };
  /** The lead. */
  children: ComponentChildren;
}

/** A table that can be narrowed to the rows that hold every word of a filter. */
export function SearchableTable<Row>({ search, children, rows, ...table }: Props<Row>) {
  const { noun, hint, textOf } = search;
  const [filter, setFilter] = useState("");
  const texts = useMemo(() => rows.map((row) => textOf(row).toLowerCase()), [rows, textOf]);
  const found = useMemo(() => {
    const words = filter.toLowerCase().split(" ");
    return rows.filter((_, index) => words.every((word) => texts[index]?.includes(word)));
  }, [rows, texts, filter]);
  return (
    <>
      <div class="toolbar">
        <p class="lead">{children}</p>
        {(rows.length >= FILTER_FROM_ROWS || filter) && (
          <input
            type="search"
            aria-label={`Filter: ${table.label}`}
            placeholder={hint}
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
      </div>
      <SortableTable {...table} rows={found} />
      {found.length === 0 && <p class="more muted">No {noun} matches the filter.</p>}
      {filter && found.length > 0 && <p class="more muted on-paper">Filtered by “{filter}”.</p>}
    </>
  );
}
