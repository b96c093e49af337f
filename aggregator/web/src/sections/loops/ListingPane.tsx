import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatFinePercent } from "../../format";

export interface ListingRow {
  /** Of the source. It ties the rows of two panes together. */
  line?: number;
  share: number;
  afterGap: boolean;
  cells: ComponentChildren;
}

/** A line that the reader is at, and the pane in which they are. */
export interface Mark {
  line: number;
  pane: string;
}

interface Props {
  label: string;
  rows: ListingRow[];
  pointed?: Mark;
  focused?: Mark;
  point: (mark?: Mark) => void;
  focus: (mark?: Mark) => void;
}

const KEY_STEPS = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["PageDown", 20],
  ["PageUp", -20],
  ["End", Infinity],
  ["Home", -Infinity],
]);

function hottestOf(rows: ListingRow[]): ListingRow | undefined {
  return rows.reduce((most, row) => (most && most.share >= row.share ? most : row), rows[0]);
}

/** Scrolls the pane alone. `scrollIntoView` would move the page under the pointer. */
function reveal(pane: HTMLElement, row: HTMLElement) {
  const top = row.offsetTop - pane.scrollTop;
  if (top >= 0 && top + row.offsetHeight <= pane.clientHeight) return;
  pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
}

function Samples({ share, most }: { share: number; most: number }) {
  if (share === 0) return <td class="samples" />;
  return (
    <td class="samples number" style={{ "--length": `${(share / most) * 100}%` }}>
      {formatFinePercent(share)}
    </td>
  );
}

/** Rows of code with their samples. It is one stop for Tab, and the arrow keys move within it. */
export function ListingPane({ label, rows, pointed, focused, point, focus }: Props) {
  const pane = useRef<HTMLDivElement>(null);
  const hottest = useMemo(() => hottestOf(rows), [rows]);
  const [tabStop, setTabStop] = useState(hottest);
  // With the same cells each time, a new mark costs little in a long listing.
  const samples = useMemo(
    () => rows.map(({ share }) => <Samples share={share} most={hottest?.share ?? 1} />),
    [rows, hottest],
  );
  const elementOf = (row?: ListingRow) =>
    row && pane.current?.querySelector("table")?.rows[rows.indexOf(row)];
  const show = (row?: ListingRow) => {
    const element = elementOf(row);
    if (pane.current && element) reveal(pane.current, element);
  };
  const follow = (mark?: Mark) => {
    if (mark && mark.pane !== label) show(hottestOf(rows.filter((row) => row.line === mark.line)));
  };
  useLayoutEffect(() => show(hottest), [hottest]);
  useLayoutEffect(() => follow(focused), [focused]);
  useLayoutEffect(() => follow(pointed), [pointed]);

  const markOf = ({ line }: ListingRow) => (line === undefined ? undefined : { line, pane: label });
  const step = (event: KeyboardEvent, from: number) => {
    const by = KEY_STEPS.get(event.key);
    if (by === undefined) return;
    event.preventDefault();
    elementOf(rows[Math.min(Math.max(from + by, 0), rows.length - 1)])?.focus();
  };
  const classOf = ({ line, afterGap }: ListingRow) =>
    [
      afterGap && "after-gap",
      pointed && pointed.line === line && "pointed",
      focused && focused.line === line && "focused",
    ]
      .filter(Boolean)
      .join(" ");
  return (
    <div class="listing-pane" ref={pane} onPointerLeave={() => point(undefined)}>
      <table role="grid" aria-label={label} aria-readonly>
        <tbody>
          {rows.map((row, index) => (
            <tr
              class={classOf(row)}
              tabIndex={row === tabStop ? 0 : -1}
              onPointerMove={() => row.line !== pointed?.line && point(markOf(row))}
              onFocus={() => {
                setTabStop(row);
                focus(markOf(row));
              }}
              onBlur={() => focus(undefined)}
              onKeyDown={(event) => step(event, index)}
            >
              {samples[index]}
              {row.cells}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
