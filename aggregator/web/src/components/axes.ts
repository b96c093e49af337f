import { axisX, axisY, gridY } from "@observablehq/plot";
import { formatTick } from "../format";

export const AXIS_STYLE = {
  tickSize: 0,
  tickPadding: 8,
  color: "var(--muted)",
  labelArrow: "none",
} as const;

/** It needs a bottom margin of 44 pixels. */
export function bottomAxis(label: string, ticks: number[], text = formatTick) {
  return axisX({ ...AXIS_STYLE, ticks, text, label, labelAnchor: "center", labelOffset: 40 });
}

export const GRID_STYLE = { stroke: "var(--line)", strokeOpacity: 1 };

/** With its grid. `ticks` are their values, or about how many. */
export function leftAxis(label: string | null, ticks: number[] | number, text = formatTick) {
  return [gridY({ ...GRID_STYLE, ticks }), axisY({ ...AXIS_STYLE, ticks, text, label })];
}
