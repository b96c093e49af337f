// What the scaling plots show, and the lines that it is held against.
import { direction, formatShare, formatSpeedupTick, formatTick, metricLabel } from "../../format";
import { ascending } from "../../lists";
import type { Campaign } from "../../report";
import type { ScalingStudy } from "../../scaling";
import { cpusOf, EFFICIENT, findPoint, fittedSpeedup, type RatedPoint } from "../../studies";
import type { Guide, Quantity } from "./CurvePlot";
import { EFFICIENT_PEN, FIT_PEN, IDEAL_PEN } from "./pens";

const LOG_FROM_RATIO = 8;

export function wantsLog(values: number[]): boolean {
  const least = Math.min(...values);
  return least > 0 && Math.max(...values) >= LOG_FROM_RATIO * least;
}

export function scaled(label: string, log: boolean): string {
  return log ? `${label}, log scale` : label;
}

function referenceCpusOf(study: ScalingStudy): number {
  const reference = findPoint(study, study.reference);
  return reference ? cpusOf(reference) : Math.min(...study.points.map(cpusOf));
}

/** As speed-ups. Variants have ideals of their own where their reference points differ. */
function guidesOf(variants: ScalingStudy[], chosen: ScalingStudy): Guide[] {
  const ideal = (from: number) => ({
    name: "ideal",
    pen: IDEAL_PEN,
    from,
    valueAt: (cpus: number) => cpus / from,
  });
  const from = referenceCpusOf(chosen);
  const fit = (serial: number) => ({
    name: "fit",
    pen: FIT_PEN,
    from,
    valueAt: (cpus: number) => fittedSpeedup(chosen, serial, cpus / from),
  });
  return [
    ...ascending(variants.map(referenceCpusOf)).map(ideal),
    { name: "efficient", pen: EFFICIENT_PEN, from, valueAt: (cpus) => (EFFICIENT * cpus) / from },
    ...(chosen.serial_fraction === undefined ? [] : [fit(chosen.serial_fraction)]),
  ];
}

export function speedupOf(
  variants: ScalingStudy[],
  chosen: ScalingStudy,
  counts: number[],
): Quantity {
  const log = wantsLog(counts);
  const most = Math.max(...counts) / Math.min(...variants.map(referenceCpusOf));
  return {
    name: "Speed-up",
    label: scaled(chosen.mode === "weak" ? "Speed-up with the added work" : "Speed-up", log),
    estimateOf: (point) => point.speedup,
    formatTick: formatSpeedupTick,
    log,
    guides: guidesOf(variants, chosen),
    reaches: [log ? EFFICIENT : 0, most],
    staggered: false,
  };
}

export function efficiencyOf(chosen: ScalingStudy): Quantity {
  return {
    name: "Efficiency",
    label: "Efficiency",
    estimateOf: ({ efficiency: value, efficiency_low: low, efficiency_high: high }) =>
      value === undefined ? undefined : { value, low, high },
    formatTick: formatShare,
    log: false,
    guides: guidesOf([chosen], chosen).map((guide) => ({
      ...guide,
      valueAt: (cpus) => (guide.valueAt(cpus) * guide.from) / cpus,
    })),
    reaches: [0, 1],
    staggered: true,
  };
}

export function medianOf({ metrics: [metric] }: Campaign, points: RatedPoint[]): Quantity {
  const valueOf = (point: RatedPoint) => (metric ? point.metric : point.seconds);
  const log = wantsLog(points.flatMap((point) => valueOf(point) ?? []));
  const label = scaled(metric ? metricLabel(metric) : "Wall time (s)", log);
  return {
    name: metric?.name ?? "Wall time",
    label: `${label}, ${direction(metric)}`,
    estimateOf: (point) => {
      const value = valueOf(point);
      return value === undefined ? undefined : { value };
    },
    formatTick,
    log,
    guides: [],
    reaches: log ? [] : [0],
    staggered: false,
  };
}
