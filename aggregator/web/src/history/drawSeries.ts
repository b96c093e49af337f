// One series' nights side by side, over lanes that say what else happened in each.
import { axisX, dot, line, plot, rect, ruleX, ruleY, type DotOptions } from "@observablehq/plot";
import { domainOf, ticksOf } from "../axis";
import { AXIS_STYLE, leftAxis } from "../components/axes";
import { PLOT_STYLE } from "../components/Chart";
import { formatDay, formatSpeedupTick, formatTick, formatTime } from "../format";
import { startsAnew } from "../outcomes";
import { depthOf, FRAME_HEIGHT, laneMarks, lanesOf } from "./lanes";
import { MARKERS } from "./markers";
import { LEVEL, type Measure } from "./measures";
import type { ListedSeries, SeriesNight } from "./nights";

export const MARGIN_LEFT = 68;
export const MARGIN_RIGHT = 8;
const MARGIN_TOP = 8;
const DATES_HEIGHT = 30;
const DATE_WIDTH = 96;

function markerMarks(nights: SeriesNight[], spacing: number, place: DotOptions) {
  return MARKERS.map(({ name, style, ordinary, fits }) =>
    dot(
      nights.filter((night) => fits(night.outcome)),
      {
        ...style,
        ...place,
        x: "index",
        r: ordinary ? Math.max(1, Math.min(style.r, spacing / 2.5)) : style.r,
        className: `${name}-dots`,
      },
    ),
  );
}

/** In even steps, and not so near an edge as to run over it. */
function dateAxis(nights: SeriesNight[], spacing: number, dy: number) {
  const step = Math.min(nights.length, Math.ceil(DATE_WIDTH / spacing));
  const count = Math.floor(nights.length / step);
  const ticks = Array.from({ length: count }, (_, i) => i * step + Math.floor(step / 2));
  const submitted = (index: number) => nights[index]?.submitted ?? "";
  const daysDiffer = new Set(ticks.map((index) => formatDay(submitted(index)))).size === count;
  const format = daysDiffer ? formatDay : (time: string) => formatTime(time).slice(5, -4);
  const text = (index: number) => format(submitted(index));
  return axisX({ ...AXIS_STYLE, ticks, text, label: null, tickSize: 4, tickPadding: 4, dy });
}

export function drawSeries(
  series: ListedSeries,
  nights: SeriesNight[],
  measure: Measure,
  width: number,
) {
  const isLevel = measure === LEVEL;
  const lacksFigure = (night: SeriesNight) => measure.of(night) === undefined;
  const measured = nights.filter((night) => !lacksFigure(night));
  const intervals = nights.flatMap(({ index, level: { low, high } = {} }) =>
    isLevel && low !== undefined && high !== undefined ? { index, low, high } : [],
  );
  const values = [
    ...measured.flatMap((night) => measure.of(night) ?? []),
    ...intervals.flatMap(({ low, high }) => [low, high]),
    // Or the mere noise of a quiet series would fill the frame.
    ...(isLevel ? [1 / (1 + series.threshold), 1 + series.threshold] : []),
  ];
  const domain = domainOf(values.length > 0 ? values : [1], isLevel);
  const ticks = values.length > 0 ? ticksOf(domain, isLevel, 6) : [];
  const lanes = lanesOf(nights, lacksFigure);
  const lanesHeight = depthOf(lanes.length - 0.5);
  const spacing = Math.max(1, width - MARGIN_LEFT - MARGIN_RIGHT) / nights.length;
  const halfBand = Math.min(0.5, 20 / spacing);
  return plot({
    width,
    height: MARGIN_TOP + FRAME_HEIGHT + lanesHeight + DATES_HEIGHT,
    marginTop: MARGIN_TOP,
    marginLeft: MARGIN_LEFT,
    marginRight: MARGIN_RIGHT,
    marginBottom: lanesHeight + DATES_HEIGHT,
    ariaLabel: `${measure.label} of ${series.title}, night by night`,
    style: PLOT_STYLE,
    x: { type: "linear", domain: [-0.5, nights.length - 0.5] },
    y: { type: isLevel ? "log" : "linear", domain },
    marks: [
      leftAxis(null, ticks, isLevel ? formatSpeedupTick : formatTick),
      dateAxis(nights, spacing, lanesHeight),
      isLevel ? ruleY([1], { stroke: "var(--muted)" }) : null,
      rect(intervals, {
        x1: ({ index }) => index - halfBand,
        x2: ({ index }) => index + halfBand,
        y1: "low",
        y2: "high",
        fill: "var(--interval)",
        className: "intervals",
      }),
      ruleX(
        nights.filter(({ index, outcome }) => index > 0 && startsAnew(outcome)),
        { x: ({ index }) => index - 0.5, stroke: "var(--muted)", strokeDasharray: "3 3" },
      ),
      // It breaks at a night without a figure, across which a step would look like a creep.
      line(nights, {
        x: "index",
        y: measure.of,
        z: "stretch",
        stroke: "var(--confirmed)",
        strokeWidth: 1.25,
        className: "stretches",
      }),
      ...laneMarks(lanes, nights, spacing),
      ...markerMarks(measured, spacing, { y: measure.of }),
      ...markerMarks(nights.filter(lacksFigure), spacing, {
        frameAnchor: "bottom",
        dy: depthOf(0),
      }),
    ],
  });
}
