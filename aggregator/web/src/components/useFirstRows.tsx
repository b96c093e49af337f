import { useState } from "preact/hooks";

interface Options<Row> {
  isPinned?: (row: Row) => boolean;
  most?: number;
  /** What the rows are, where that is not plain. */
  plural?: string;
}

/** The start of a long list with its pinned rows, and a control that shows the rest. */
export function useFirstRows<Row>(rows: Row[], { isPinned, most = 30, plural }: Options<Row> = {}) {
  const [all, setAll] = useState(false);
  const first = rows.filter((row, index) => index < most || isPinned?.(row));
  const shown = all ? rows : first;
  const control = first.length < rows.length && (
    <p class="more muted">
      Showing {shown.length} of {rows.length}
      {plural && ` ${plural}`}.{" "}
      <button type="button" onClick={() => setAll(!all)}>
        {all ? "Show fewer" : "Show all"}
      </button>
    </p>
  );
  return { shown, control };
}
