// The global metrics: their names, definitions and formats.
import * as format from "./format";
import { WHAT_IFS } from "./loopTerms";
import type { ProfileMetrics } from "./profile";

export interface Metric {
  name: string;
  definition: string;
  value: (metrics: ProfileMetrics) => number | undefined;
  format: (value?: number) => string;
}

type Field = Exclude<keyof ProfileMetrics, "potential">;

const shownAs =
  (formatter: Metric["format"]) =>
  (field: Field, name: string, definition: string): Metric => ({
    name,
    definition,
    value: (metrics) => metrics[field],
    format: formatter,
  });
const seconds = shownAs(format.formatSampledSeconds);
const share = shownAs(format.formatPercent);
const ratio = shownAs(format.formatFinePercent);
const number = shownAs(format.formatNumber);

export const METRIC_GROUPS: { title: string; metrics: Metric[] }[] = [
  {
    title: "Time",
    metrics: [
      seconds("total_seconds", "Wall time", "From the profile's start to its end"),
      seconds("cpu_seconds", "CPU time", "Of all threads together"),
      seconds("idle_seconds", "Idle time", "Wall time in which no thread ran"),
      seconds("max_active_seconds", "Busiest thread", "The most CPU time of any thread"),
      seconds("mean_active_seconds", "Mean thread", "The mean CPU time of a thread"),
    ],
  },
  {
    title: "Threads",
    metrics: [
      number("active_threads", "Active threads", "CPU time over wall time"),
      share("activity_ratio", "Thread activity", "The part of their lifetimes that threads ran"),
      share("cpu_activity", "CPU activity", "The use of the CPUs that the threads could keep busy"),
      share(
        "affinity_stability",
        "Affinity stability",
        "CPU time that threads spent in their longest stay on one CPU",
      ),
      share(
        "partly_parallel_share",
        "Partly parallel",
        "Wall time in functions that ran on fewer than all threads",
      ),
    ],
  },
  {
    title: "Code",
    metrics: [
      share("user_code_share", "User code", "CPU time in the program and its own libraries"),
      share(
        "compile_options_score",
        "Compile options score",
        "How much of the advised options user code has, weighted by its time",
      ),
      share("blas1_share", "BLAS 1", "CPU time in vector–vector routines"),
      share("blas2_share", "BLAS 2", "CPU time in matrix–vector routines"),
      share("libm_share", "libm", "CPU time in functions such as exp, sin and pow"),
    ],
  },
  {
    title: "Loops",
    metrics: [
      share("loop_share", "In loops", "CPU time in the loops of user code"),
      share("innermost_loop_share", "In innermost loops", "Likewise, in those that hold no other"),
      share(
        "array_access_efficiency",
        "Array access efficiency",
        "How close the loops' memory accesses are to unit stride, weighted by their time",
      ),
    ],
  },
  {
    title: "Potential speed-ups",
    metrics: [
      {
        name: "Perfect runtime",
        definition: "Of the busiest thread's CPU time, if the runtimes took none",
        value: ({ potential }) => potential?.perfect_runtime?.speedup,
        format: format.formatSpeedup,
      },
      {
        name: "Perfect balance",
        definition: "Likewise, if the threads also shared the work evenly",
        value: ({ potential }) => potential?.perfect_balance?.speedup,
        format: format.formatSpeedup,
      },
      ...WHAT_IFS.map(({ key, name, change }): Metric => ({
        name,
        definition: change,
        value: ({ potential }) => potential?.[key]?.speedup,
        format: format.formatSpeedup,
      })),
    ],
  },
  {
    title: "Hardware counters",
    metrics: [
      number("cycles", "Cycles", "Of all threads together"),
      number("instructions_per_cycle", "IPC", "Instructions completed in a cycle"),
      ratio("cache_miss_ratio", "Cache misses", "The part of cache references that missed"),
      ratio("branch_miss_ratio", "Branch misses", "The part of branches that were mispredicted"),
      number("gflops", "GFLOPS", "Billions of floating-point operations a second"),
    ],
  },
];
