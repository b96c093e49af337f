// What the page calls a loop's properties. One that is not known has no words.
import { formatPlace } from "./format";
import type { IssueGroup, Loop, MemoryStream, WhatIf } from "./loop";

export const LEVELS: Record<Loop["level"], string> = {
  LEVEL_UNSPECIFIED: "",
  SINGLE: "single",
  INNERMOST: "innermost",
  IN_BETWEEN: "in between",
  OUTERMOST: "outermost",
};

export const BOTTLENECKS: Record<Loop["bottleneck"], string> = {
  BOTTLENECK_UNSPECIFIED: "",
  FRONT_END: "front end",
  LOADS: "loads",
  STORES: "stores",
  DIVIDER: "divider",
  FP_AND_VECTOR_UNITS: "FP/vector units",
  INTEGER_UNITS: "integer units",
  LOOP_CARRIED: "dependence",
  SCHEDULING: "scheduling",
};

export const DEPENDENCES: Record<Loop["dependence"], string> = {
  DEPENDENCE_UNSPECIFIED: "",
  INDEPENDENT: "None that the code shows",
  INTEGER_REDUCTION: "An integer reduction",
  FP_REDUCTION: "A floating-point reduction",
  RECURRENCE: "A recurrence: each iteration needs the one before",
};

export const STRIDES: Record<MemoryStream["stride"], string> = {
  STRIDE_UNSPECIFIED: "",
  ZERO: "same address",
  UNIT: "unit",
  CONSTANT: "constant",
  UNKNOWN: "unknown",
  INDIRECT: "indirect",
};

export const ISSUE_GROUPS: Record<IssueGroup, string> = {
  GROUP_UNSPECIFIED: "",
  COMPUTATION: "computation",
  FLOW: "control flow",
  DATA_ACCESS: "data access",
  VECTORISATION_ROADBLOCK: "vectorisation roadblock",
  INEFFICIENT_VECTORISATION: "inefficient vectorisation",
};

export const WHAT_IFS: { key: WhatIf; name: string; change: string }[] = [
  {
    key: "no_scalar_integer",
    name: "No scalar integer",
    change: "Without scalar integer and address arithmetic",
  },
  {
    key: "fp_vectorised",
    name: "FP vectorised",
    change: "With floating-point arithmetic at full width",
  },
  {
    key: "fully_vectorised",
    name: "Fully vectorised",
    change: "With arithmetic and memory accesses at full width",
  },
  {
    key: "fp_arithmetic_only",
    name: "Only FP arithmetic",
    change: "With nothing but floating-point arithmetic",
  },
  {
    key: "perfect_flow",
    name: "Perfect flow",
    change: "Fully vectorised, for loops of more than two paths",
  },
];

/** Without debug information, a loop goes by its address. */
export function placeOf(loop: Loop): string {
  return formatPlace(loop) || `${loop.module} at ${loop.address}`;
}
