import { useState } from "preact/hooks";
import { formatCount } from "../format";

export const PAGE_ROWS = 15;

/** One page of a list that may be too long to show, and its controls. A new list starts afresh. */
export function usePages<Row>(rows: Row[]) {
  const [place, setPlace] = useState({ rows, start: 0 });
  const start = place.rows === rows ? place.start : 0;
  const shown = rows.slice(start, start + PAGE_ROWS);
  const turn = (label: string, to: number) => (
    <button
      type="button"
      disabled={to < 0 || to >= rows.length}
      onClick={() => setPlace({ rows, start: to })}
    >
      {label}
    </button>
  );
  const control = rows.length > PAGE_ROWS && (
    <p class="more muted">
      Showing {formatCount(start + 1)}–{formatCount(start + shown.length)} of{" "}
      {formatCount(rows.length)}. {turn("Previous", start - PAGE_ROWS)}
      {turn("Next", start + PAGE_ROWS)}
    </p>
  );
  return { shown, control };
}
