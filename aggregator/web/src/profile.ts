// The parts of proto/profile.proto that the page reads, as report.json has them.
import type { Loop, LoopSummary, WhatIf } from "./loop";

/** Its keys are users' names, so read it with `figureOf`. */
export type Figures = Record<string, number>;

/** Indexing alone would find a "constructor" in every map. */
export function figureOf<Value>(figures: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(figures, key) ? figures[key] : undefined;
}

export interface Sampling {
  sampler: "SAMPLER_UNSPECIFIED" | "PERF_EVENT" | "TIMER";
  description: string;
  /** These two are 64-bit integers. */
  samples: string;
  lost_samples: string;
  period_seconds?: number;
  start_seconds: number;
}

export interface Potential {
  speedup: number;
  loops_for_80_percent?: number;
  cumulative: number[];
}

export interface ProfileMetrics {
  total_seconds?: number;
  cpu_seconds?: number;
  idle_seconds?: number;
  max_active_seconds?: number;
  mean_active_seconds?: number;
  activity_ratio?: number;
  active_threads?: number;
  cpu_activity?: number;
  affinity_stability?: number;
  user_code_share?: number;
  compile_options_score?: number;
  partly_parallel_share?: number;
  blas1_share?: number;
  blas2_share?: number;
  libm_share?: number;
  potential?: Partial<Record<"perfect_runtime" | "perfect_balance" | WhatIf, Potential>>;
  loop_share?: number;
  innermost_loop_share?: number;
  array_access_efficiency?: number;
  cycles?: number;
  instructions_per_cycle?: number;
  cache_miss_ratio?: number;
  branch_miss_ratio?: number;
  gflops?: number;
}

export interface SourcePlace {
  file: string;
  line?: number;
}

export interface HotLine extends SourcePlace {
  inlined: string;
  share: number;
}

export interface FunctionProfile extends SourcePlace {
  name: string;
  module: string;
  category: string;
  share: number;
  seconds: number;
  max_thread_seconds?: number;
  threads: number;
  share_deviation?: number;
  seconds_deviation?: number;
  lines: HotLine[];
}

/** What nodes, processes and threads have in common. */
export interface Worker {
  name: string;
  active_seconds: number;
  categories: Figures;
}

interface ProcessProfile extends Worker {
  node: string;
  pid: number;
  rank?: number;
  thread_count: number;
}

export interface ThreadProfile extends Worker {
  node: string;
  pid: number;
  tid: number;
  rank?: number;
  start_seconds: number;
  lifetime_seconds: number;
  runtime_seconds: number;
  cpus: string;
}

export interface Timeline {
  step_seconds: number;
  working: number[];
  in_runtime: number[];
}

export interface LibraryProfile {
  name: string;
  path: string;
  category: string;
  seen: boolean;
  share: number;
  problem: string;
}

export interface CompileOptions {
  module: string;
  file: string;
  share: number;
  compiler: string;
  flags_known: boolean;
  flags: string[];
  missing: string[];
}

export interface ProfileCheck {
  score?: number;
  out_of: number;
  finding: string;
  advice: string;
}

export interface Profile {
  variant: string;
  sampling?: Sampling;
  partial: boolean;
  notes: string[];
  metrics?: ProfileMetrics;
  categories: Figures;
  functions: FunctionProfile[];
  nodes: Worker[];
  processes: ProcessProfile[];
  threads: ThreadProfile[];
  process_count: number;
  thread_count: number;
  timeline?: Timeline;
  libraries: LibraryProfile[];
  compile_options: CompileOptions[];
  checks: ProfileCheck[];
  loops: Loop[];
  loop_summary?: LoopSummary;
}

export interface ComparisonRow extends SourcePlace {
  function: string;
  module: string;
  seconds: Figures;
}

export interface Explanation {
  variant: string;
  against: string;
  sentences: string[];
  runs_other_code: boolean;
}
