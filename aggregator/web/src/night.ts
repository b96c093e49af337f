// The parts of proto/series.proto that a report has.
import type { Estimate } from "./report";

/** `Regression.Kind` in the proto. */
export type Outcome =
  | "KIND_UNSPECIFIED"
  | "STARTED"
  | "RESTARTED"
  | "SAME_CODE"
  | "PASSED"
  | "FASTER"
  | "NOT_JUDGED"
  | "SLOWER"
  | "UNRESOLVED"
  | "WRONG_OUTPUT"
  | "BUILD_FAILED"
  | "RUN_FAILED"
  | "TIMED_OUT"
  | "SKIPPED";

export interface Regression {
  variant: string;
  kind: Outcome;
  slowdown?: Estimate;
  functions: string[];
  summary: string;
  changes: string[];
  causes: string[];
  log_tail: string;
  program: string;
}

export interface NightEntry {
  variant: string;
  outcome: Outcome;
  summary: string;
  slowdown?: Estimate;
  pairs: number;
  reference?: { campaign_id: string; submitted: string };
  becomes_reference: boolean;
  machine_change?: number;
}

export interface Night {
  summary: string;
  threshold: number;
  series: NightEntry[];
  notes: string[];
}
