// Picks and labels the points of a report's scaling studies.
import { dotted } from "./format";
import type { Estimate } from "./report";
import type { ScalingPoint, ScalingStudy } from "./scaling";

/** The bar that `largest_efficient` has to clear. */
export const EFFICIENT = 0.7;

export type RatedPoint = ScalingPoint & { speedup: Estimate };

export function cpusOf({ ranks, threads }: ScalingPoint): number {
  return ranks * threads;
}

export function findPoint({ points }: ScalingStudy, name?: string): ScalingPoint | undefined {
  return points.find((point) => point.name === name);
}

/** The only points that may be drawn. */
export function ratedPoints({ points }: ScalingStudy): RatedPoint[] {
  return points.filter((point): point is RatedPoint => point.status === "OK" && !!point.speedup);
}

export function hasCurves(study: ScalingStudy): boolean {
  return ratedPoints(study).length >= 2;
}

export function ignoredPoints({ points }: ScalingStudy): ScalingPoint[] {
  return points.filter((point) => point.status === "IGNORED");
}

/** The point that is shown until the reader chooses another. */
export function firstPointOf(study: ScalingStudy): ScalingPoint | undefined {
  const ran = study.points.filter((point) => point.seconds !== undefined);
  return findPoint(study, study.explained) ?? ran.at(-1) ?? study.points[0];
}

/** Only where there are other studies. */
export function numberOfStudy({ study }: ScalingStudy, all: ScalingStudy[]): string | undefined {
  return all.some((other) => other.study !== study) ? `Study ${study}` : undefined;
}

export function kindOfStudy(study: ScalingStudy, all: ScalingStudy[]): string {
  const mode = study.mode === "weak" ? "Weak scaling" : "Strong scaling";
  return dotted([numberOfStudy(study, all), mode]);
}

export function lawOf({ mode }: ScalingStudy): string {
  return mode === "weak" ? "Gustafson's law" : "Amdahl's law";
}

/** The speed-up that the law gives for `k` times the reference point's CPUs. */
export function fittedSpeedup({ mode }: ScalingStudy, serial: number, k: number): number {
  return mode === "weak" ? k - serial * (k - 1) : 1 / (serial + (1 - serial) / k);
}
