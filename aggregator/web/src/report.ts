// The parts of proto/report.proto that the page reads, as report.json has them.
import type { Blame } from "./blame";
import type { LoopComparisonRow, Recommendation } from "./loop";
import type { Night, Regression } from "./night";
import type { ComparisonRow, Explanation, Profile } from "./profile";
import type { ScalingStudy } from "./scaling";
import type { Search } from "./search";
import type { Sweep } from "./sweep";

/** Protobuf prints 64-bit integers as strings. */
export type Int64 = string;

export interface Estimate {
  value: number;
  low?: number;
  high?: number;
}

export interface MetricInfo {
  name: string;
  unit: string;
  higher_is_better: boolean;
}

/** One hardware thread. */
export interface Cpu {
  id: number;
  core: number;
  numa_node: number;
  socket: number;
  kind: number;
  offered: boolean;
}

export interface Machine {
  host: string;
  architecture: string;
  cpu_model: string;
  micro_architecture: string;
  instruction_sets: string[];
  sockets: number;
  numa_nodes: number;
  cores: number;
  hardware_threads: number;
  caches: { name: string; bytes: Int64; count: number }[];
  memory_bytes: Int64;
  offered_cpus: string;
  kernel: string;
  operating_system: string;
  frequency_driver: string;
  frequency_governor: string;
  huge_pages: string;
  perf_event_paranoid?: number;
  cpus: Cpu[];
}

/** `CampaignSummary` in the proto. */
export interface Campaign {
  id: string;
  name: string;
  submitted: string;
  source: string;
  source_revision: string;
  build_command: string;
  run_command: string;
  threads: number;
  ranks?: number;
  nodes?: number;
  launcher: string;
  checks: string[];
  metrics: MetricInfo[];
  baseline: string;
  margin: number;
  seed: Int64;
  machine?: Machine;
  software: Record<string, string>;
  seconds?: number;
  run_count: number;
  noise?: number;
  workload: string;
}

export interface Verdict {
  kind: "FASTER" | "TIE" | "INCONCLUSIVE";
  best: string;
  speedup?: Estimate;
  summary: string;
  challenger: string;
  pairs: number;
  best_strict: string;
  notes: string[];
}

export interface RankRun {
  cpus: number[];
  thread_masks: string[];
  seconds: number;
  cpu_seconds: number;
  /** Empty unless the run was spread over several. */
  node: string;
}

/** `RunReport` in the proto. */
export interface Run {
  seconds: number;
  metric?: number;
  node: string;
  phase: "PHASE_UNSPECIFIED" | "BASELINE" | "RACE" | "CONFIRMATION" | "SCREEN" | "TRIAL";
  round: number;
  warm_up: boolean;
  cpus: string;
  rank_runs: RankRun[];
}

export interface FlagGroup {
  step: string;
  compiler: string;
  flags: string[];
  removed: string[];
  file_count: number;
  files: string[];
}

export type Status =
  | "STATUS_UNSPECIFIED"
  | "OK"
  | "SAME_CODE"
  | "WRONG_OUTPUT"
  | "BUILD_FAILED"
  | "RUN_FAILED"
  | "TIMED_OUT"
  | "SKIPPED";

/** `VariantReport` in the proto. */
export interface Variant {
  name: string;
  compiler: string;
  compiler_version: string;
  flags: string;
  status: Status;
  reason: string;
  same_as: string;
  seconds?: number;
  metric?: number;
  metrics: Record<string, number>;
  speedup?: Estimate;
  evidence: "EVIDENCE_UNSPECIFIED" | "RACE" | "CONFIRMATION";
  pairs: number;
  build_seconds?: number;
  cached_compiles: number;
  code_bytes?: Int64;
  runs: Run[];
  relaxed_math: boolean;
  effective_flags: FlagGroup[];
  log_tail: string;
  notes: string[];
}

export interface BestBuild {
  build_command: string;
  variant_file?: { variant?: { vars: Record<string, string>; env: Record<string, string> } };
}

export interface Report {
  campaign: Campaign;
  verdict?: Verdict;
  problem: string;
  variants: Variant[];
  best_build?: BestBuild;
  profiles: Profile[];
  comparison: ComparisonRow[];
  explanations: Explanation[];
  loop_comparison: LoopComparisonRow[];
  recommendations: Recommendation[];
  scaling: ScalingStudy[];
  regressions: Regression[];
  night?: Night;
  blame?: Blame;
  sweep?: Sweep;
  parts: Report[];
  search?: Search;
}
