// Sweep of proto/report.proto.
import type { Outcome } from "./night";
import type { Estimate, Int64, Status, Variant } from "./report";

export interface SweepCell {
  status: Status;
  speedup?: Estimate;
  evidence: Variant["evidence"];
  seconds?: number;
  build_cpu_seconds?: number;
  code_bytes?: Int64;
  outcome: Outcome;
  slowdown?: Estimate;
}

export interface Program {
  name: string;
  campaign_id: string;
  folder: string;
  exit_code: number;
  summary: string;
  baseline: string;
  best: string;
  /** Its keys are users' names, so read it with `figureOf`. */
  cells: Record<string, SweepCell>;
}

export interface Mean {
  variant: string;
  programs: number;
  speedup?: number;
  build_time?: number;
  code_size?: number;
  slowdown?: number;
}

export interface Sweep {
  programs: Program[];
  means: Mean[];
  summary: string;
  notes: string[];
}
