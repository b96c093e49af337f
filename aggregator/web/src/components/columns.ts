import type { ComponentChildren } from "preact";
import { formatInterval } from "../format";
import type { Estimate } from "../report";
import type { Column } from "./SortableTable";

export function numberColumn<Row>(
  heading: ComponentChildren,
  value: (row: Row) => number | undefined,
  format: (value?: number) => ComponentChildren,
): Column<Row> {
  const cell = (row: Row) => format(value(row));
  return { heading, class: "number", cell, sortKey: value, largestFirst: true };
}

/** A column of numbers whose heading may take several lines. */
export function narrowColumn<Row>(...parts: Parameters<typeof numberColumn<Row>>): Column<Row> {
  return { ...numberColumn(...parts), class: "number wraps" };
}

export function intervalColumn<Row>(estimateOf: (row: Row) => Estimate | undefined): Column<Row> {
  const cell = (row: Row) => formatInterval(estimateOf(row));
  return { heading: "95% interval", class: "number", cell };
}
