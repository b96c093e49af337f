// The parts of proto/scaling.proto that the page reads, as report.json has them.
import type { Profile, SourcePlace } from "./profile";
import type { Estimate, RankRun } from "./report";

export interface ScalingLoss {
  serial: number;
  imbalance: number;
  runtime: number;
  slowdown: number;
}

export interface ScalingCulprit extends SourcePlace {
  name: string;
  inlined_into: string;
  module: string;
  seconds: number;
  reference_seconds: number;
  efficiency: number;
  lost_share: number;
  loss?: ScalingLoss;
}

export type PointStatus =
  "STATUS_UNSPECIFIED" | "OK" | "WRONG_OUTPUT" | "RUN_FAILED" | "TIMED_OUT" | "SKIPPED" | "IGNORED";

export interface ScalingPoint {
  name: string;
  ranks: number;
  threads: number;
  nodes: number;
  placement: string;
  either_placement: boolean;
  vars: Record<string, string>;
  status: PointStatus;
  reason: string;
  log_tail: string;
  seconds?: number;
  metric?: number;
  speedup?: Estimate;
  efficiency?: number;
  efficiency_low?: number;
  efficiency_high?: number;
  pairs: number;
  runs: { seconds: number }[];
  rank_runs: RankRun[];
  mpi_floor_seconds?: number;
  loss?: ScalingLoss;
  functions: ScalingCulprit[];
  loops: ScalingCulprit[];
  profile?: Profile;
  notes: string[];
}

/** One variant in one of the campaign's studies. */
export interface ScalingStudy {
  study: number;
  variant: string;
  mode: "strong" | "weak";
  mpi: boolean;
  points: ScalingPoint[];
  reference: string;
  fastest: string;
  largest_efficient: string;
  serial_fraction?: number;
  serial_fraction_low?: number;
  serial_fraction_high?: number;
  summary: string;
  explained: string;
  causes: string[];
  notes: string[];
}
