// What a history's plots can show.
import type { HistorySeries, Point } from "./history";

export interface Measure {
  label: string;
  axis: string;
  lead: string;
  of: (point: Point) => number | undefined;
}

const FOLLOWS_MACHINE = "Unlike the level, it follows the state of the machine.";

export const LEVEL: Measure = {
  label: "Level",
  axis: "Cost over the first build's (log scale), lower is better",
  lead: "The level comes from paired runs alone, so that the machine does not show in it.",
  of: (point) => point.level?.value,
};

const RAW_MEASURES: Measure[] = [
  {
    label: "Time",
    axis: "Median wall time (s)",
    lead: `The median of each night's runs. ${FOLLOWS_MACHINE}`,
    of: (point) => point.seconds,
  },
  {
    label: "Metric",
    axis: "Median of the campaign's metric",
    lead: `The median of what the campaign ranks by. ${FOLLOWS_MACHINE}`,
    of: (point) => point.metric,
  },
  {
    label: "Build time",
    axis: "The build's CPU time (s)",
    lead: `The CPU time of each night's build, unless the cache did some of it. ${FOLLOWS_MACHINE}`,
    of: (point) => point.build_cpu_seconds,
  },
  {
    label: "Code size",
    axis: "Code size (KiB)",
    lead: "The size of each night's code.",
    of: ({ code_bytes }) => (code_bytes === undefined ? undefined : Number(code_bytes) / 1024),
  },
];

export function measuresFor(series: HistorySeries[]): Measure[] {
  const isKnown = ({ of }: Measure) =>
    series.some(({ points }) => points.some((point) => of(point) !== undefined));
  return [LEVEL, ...RAW_MEASURES.filter(isKnown)];
}

export const axisOf = (measure: Measure, series: HistorySeries): string =>
  measure.label === "Metric" && series.metric ? `Median ${series.metric}` : measure.axis;
