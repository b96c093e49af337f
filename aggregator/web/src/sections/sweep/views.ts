// The figures that the table of a sweep can show.
import { formatBytes, formatDuration, formatSpeedup } from "../../format";
import type { Mean, SweepCell } from "../../sweep";

export interface SweepView {
  label: string;
  lead: string;
  textOf: (cell: SweepCell) => string;
  /** Colours a cell: above 1 is better. */
  gainOf?: (cell: SweepCell) => number | undefined;
  meanOf: (mean: Mean) => number | undefined;
  meanDetail: string;
}

export const SPEEDUP: SweepView = {
  label: "Speed-up",
  lead:
    "Each variant over its program's baseline; higher is better, and the winner is bold. " +
    "Race figures (≈) come from the runs that chose the ranking, and may flatter.",
  textOf: ({ speedup, evidence }) =>
    `${speedup && evidence === "RACE" ? "≈" : ""}${formatSpeedup(speedup?.value)}`,
  gainOf: (cell) => cell.speedup?.value,
  meanOf: (mean) => mean.speedup,
  meanDetail: "over the baselines",
};

export const SLOWDOWN: SweepView = {
  label: "Against the reference",
  lead: "Tonight's cost over that of the variant's last accepted build; above 1× is worse.",
  textOf: ({ slowdown }) => (slowdown ? formatSpeedup(slowdown.value) : ""),
  meanOf: (mean) => mean.slowdown,
  meanDetail: "the same code counts as 1×",
};

const BUILD_TIME: SweepView = {
  label: "Build time",
  lead: "The CPU time of a whole build. There is none where the cache did some of the compiles.",
  textOf: (cell) => formatDuration(cell.build_cpu_seconds),
  meanOf: (mean) => mean.build_time,
  meanDetail: "of the baselines' time",
};

const CODE_SIZE: SweepView = {
  label: "Code size",
  lead: "The size of each build's code.",
  textOf: (cell) => formatBytes(cell.code_bytes),
  meanOf: (mean) => mean.code_size,
  meanDetail: "of the baselines' size",
};

export function viewsFor(cells: SweepCell[]): SweepView[] {
  const judged = cells.some(({ outcome }) => outcome !== "KIND_UNSPECIFIED");
  return [SPEEDUP, ...(judged ? [SLOWDOWN] : []), BUILD_TIME, CODE_SIZE];
}
