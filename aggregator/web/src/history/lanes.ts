// Rows of ticks below a series' plot, which stay readable when something changes every night.
import { rect, ruleX, text } from "@observablehq/plot";
import type { Ingredient, SeriesNight } from "./nights";

export const FRAME_HEIGHT = 180;
const LANE_HEIGHT = 16;

interface Lane {
  label: string;
  /** Of its ticks. Without one it holds the markers of nights that have no place in the frame. */
  colour?: string;
  has: (night: SeriesNight) => boolean;
}

function changeLane(label: string, ingredient: Ingredient): Lane {
  return { label, colour: "var(--race)", has: (night) => night.changed.includes(ingredient) };
}

const TICK_LANES: Lane[] = [
  { label: "Reference", colour: "var(--confirmed)", has: (night) => !!night.became_reference },
  { label: "Machine", colour: "var(--warn)", has: (night) => night.machine_change !== undefined },
  changeLane("Compiler", "compiler"),
  changeLane("Source", "source"),
  changeLane("Flags", "flags"),
];

/** From the frame's bottom to the lane's middle. */
export const depthOf = (lane: number) => (lane + 1) * LANE_HEIGHT;

/** Those that have something to show. That of the nights without a figure comes first. */
export function lanesOf(nights: SeriesNight[], lacksFigure: Lane["has"]): Lane[] {
  const lanes = [{ label: "No figure", has: lacksFigure }, ...TICK_LANES];
  return lanes.filter((lane) => nights.some(lane.has));
}

export function laneMarks(lanes: Lane[], nights: SeriesNight[], spacing: number) {
  return lanes.flatMap(({ label, colour, has }, lane) => {
    const depth = depthOf(lane);
    const across = (half: number) => ({
      insetTop: FRAME_HEIGHT + depth - half,
      insetBottom: -depth - half,
    });
    return [
      rect([0], { ...across(6.5), fill: "var(--inset)" }),
      text([label], {
        frameAnchor: "bottom-left",
        textAnchor: "end",
        lineAnchor: "middle",
        dx: -8,
        dy: depth,
        fill: "var(--muted)",
      }),
      colour
        ? ruleX(nights.filter(has), {
            ...across(5),
            x: "index",
            stroke: colour,
            strokeWidth: Math.max(1.25, Math.min(3, spacing / 2)),
            className: `${label.toLowerCase()}-ticks`,
          })
        : null,
    ];
  });
}
