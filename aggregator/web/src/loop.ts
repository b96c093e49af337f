// The parts of proto/loops.proto that the page reads, as report.json has them.
import type { SourcePlace } from "./profile";

export interface MemoryStream {
  stride: "STRIDE_UNSPECIFIED" | "ZERO" | "UNIT" | "CONSTANT" | "UNKNOWN" | "INDIRECT";
  stride_bytes?: number;
  access_bytes: number;
  loads: number;
  stores: number;
  line?: number;
}

export type IssueGroup =
  | "GROUP_UNSPECIFIED"
  | "COMPUTATION"
  | "FLOW"
  | "DATA_ACCESS"
  | "VECTORISATION_ROADBLOCK"
  | "INEFFICIENT_VECTORISATION";

export interface LoopIssue {
  points: number;
  groups: IssueGroup[];
  finding: string;
  advice: string;
}

export interface CompilerRemark extends SourcePlace {
  compiler: string;
  message: string;
  advice: string;
}

export type WhatIf =
  | "no_scalar_integer"
  | "fp_vectorised"
  | "fully_vectorised"
  | "fp_arithmetic_only"
  | "perfect_flow";

export interface Bounds {
  front_end: number;
  ports: number;
  loop_carried: number;
  scheduling?: number;
}

export interface Instruction {
  address: string;
  text: string;
  share: number;
  line?: number;
  inlined: string;
  after_gap: boolean;
  packed: boolean;
  off_path: boolean;
}

export interface SourceLine {
  line: number;
  text?: string;
  share: number;
}

export interface Loop extends SourcePlace {
  id: number;
  parent?: number;
  function: string;
  module: string;
  address: string;
  user_code: boolean;
  source_function: string;
  first_line?: number;
  last_line?: number;
  unit: string;
  level: "LEVEL_UNSPECIFIED" | "SINGLE" | "INNERMOST" | "IN_BETWEEN" | "OUTERMOST";
  share: number;
  seconds: number;
  nest_share: number;
  nest_seconds: number;
  instruction_count: number;
  problem: string;
  paths?: number;
  vectorisation_ratio?: number;
  vector_length_use?: number;
  vector_bits?: number;
  streams: MemoryStream[];
  array_access_efficiency?: number;
  dependence:
    "DEPENDENCE_UNSPECIFIED" | "INDEPENDENT" | "INTEGER_REDUCTION" | "FP_REDUCTION" | "RECURRENCE";
  counted?: boolean;
  calls: string[];
  cycles?: number;
  bottleneck:
    | "BOTTLENECK_UNSPECIFIED"
    | "FRONT_END"
    | "LOADS"
    | "STORES"
    | "DIVIDER"
    | "FP_AND_VECTOR_UNITS"
    | "INTEGER_UNITS"
    | "LOOP_CARRIED"
    | "SCHEDULING";
  bounds?: Bounds;
  what_if?: Partial<Record<WhatIf, number>>;
  issues: LoopIssue[];
  remarks: CompilerRemark[];
  instructions: Instruction[];
  lines: SourceLine[];
  source_problem: string;
}

export interface Bucket {
  label: string;
  loops: number;
  share: number;
  innermost_share: number;
}

export interface LoopSummary {
  loop_count: number;
  cpu?: { name: string; vector_bits: number; note: string };
  by_share: Bucket[];
  by_instructions: Bucket[];
  by_paths: Bucket[];
  notes: string[];
}

export interface LoopCell {
  seconds: number;
  vector_bits?: number;
  vectorisation_ratio?: number;
  loops: number[];
  speedup?: number;
}

export interface LoopComparisonRow extends SourcePlace {
  function: string;
  /** Its keys are users' names, so read it with `figureOf`. */
  variants: Record<string, LoopCell>;
  against: string;
  summary: string;
}

export interface Recommendation extends SourcePlace {
  variant: string;
  loop: number;
  function: string;
  speedup: number;
  measured: boolean;
  finding: string;
  advice: string;
}
