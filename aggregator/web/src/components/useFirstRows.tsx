import { useState } from "preact/hooks";

const MOST_ROWS = 30;

/** The start of a long list with its pinned rows, and a control that shows the rest. */
export function useFirstRows<Row>(rows: Row[], isPinned?: (row: Row) => boolean) {
  const [all, setAll] = useState(false);
  const first = rows.filter((row, index) => index < MOST_ROWS || isPinned?.(row));
  const shown = all ? rows : first;
  const control = first.length < rows.length && (
    <p class="more muted">
      Showing {shown.length} of {rows.length}.{" "}
      <button type="button" onClick={() => setAll(!all)}>
        {all ? "Show fewer" : "Show all"}
      </button>
    </p>
  );
  return { shown, control };
}
