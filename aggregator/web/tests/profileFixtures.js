// Invented reports with profiles, in the form of report.json.
import { faster } from "./fixtures.js";

export const BEST = "gcc-O3-native-lto";
const VECTOR = "std::vector<std::pair<long, double>, std::allocator<std::pair<long, double> > >";
export const LONG_NAME = `void heat::Stencil<${Array(12).fill(VECTOR).join(", ")} >::sweep<4>(${VECTOR} const&, long)`;

/** Name, module, category, file and the baseline's seconds. */
const FUNCTIONS = [
  ["relax(Grid&, double)", "heat", "binary", "src/solver.cc", 0.62],
  [LONG_NAME, "libstencil.so", "libstencil.so", "include/heat/stencil.h", 0.34],
  ["gomp_team_barrier_wait_end", "libgomp.so.1", "omp", "", 0.24],
  ["residual(Grid const&)", "heat", "binary", "src/solver.cc", 0.2],
  ["exp", "libm.so.6", "math", "", 0.14],
  ["operator<(Cell const&, Cell const&)", "heat", "binary", "src/grid.cc", 0.08],
  ["__memmove_avx_unaligned_erms", "libc.so.6", "memory", "", 0.06],
  ["[kernel]", "", "system", "", 0.04],
  ["read_mesh(char const*)", "libmesh.so", "libmesh.so", "src/mesh.cc", 0.03],
  ["fwrite", "libc.so.6", "io", "", 0.01],
];
const FIXED = "binary mpi omp tbb math system pthread io string memory others".split(" ");

export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** `factors` scale the seconds of the first functions. Small ones, of 0.04 s in all, fill up. */
function timedFunctions(factors, count) {
  const small = count - FUNCTIONS.length;
  const filler = (i) => [`step_${i}(int)`, "heat", "binary", `src/steps${i % 7}.cc`, 0.04 / small];
  return [...FUNCTIONS, ...times(small, filler)].map(([name, module, category, file, base], i) => ({
    name,
    module,
    category,
    file,
    line: file ? 40 + 13 * i : undefined,
    seconds: base * (factors[i] ?? factors.at(-1)),
  }));
}

function sampledFunctions(timed, threads) {
  const total = sum(timed.map((f) => f.seconds));
  const sampled = (f, share = f.seconds / total) => ({
    ...f,
    share,
    threads,
    max_thread_seconds: f.seconds * 1.1,
    ...(threads > 1 && { share_deviation: share / 9, seconds_deviation: f.seconds / 8 }),
    lines: f.file
      ? [
          { file: f.file, line: f.line + 4, share: share * 0.6 },
          { file: "src/grid.h", line: 17, inlined: "Grid::at(long) const", share: share * 0.3 },
        ]
      : [],
  });
  return timed.map((f) => sampled(f)).sort((a, b) => b.share - a.share);
}

function categoriesOf(functions) {
  const shares = {};
  for (const { category, share } of functions) shares[category] = (shares[category] ?? 0) + share;
  return shares;
}

/** Moves a share from the program to the OpenMP runtime. */
function withWaiting(categories, share) {
  return { ...categories, binary: categories.binary - share, omp: categories.omp + share };
}

const CHECKS = [
  { score: 3, out_of: 3, finding: "All user code has -O2 or more." },
  { score: 0, out_of: 4, finding: "The profile is 1.8 s long.", advice: "Run for 10 s or more." },
  { score: 2.97, out_of: 3, finding: "99% of user code has a target CPU.", advice: "Add -march." },
  { out_of: 4, finding: "The sampler cannot tell which CPUs the threads ran on." },
  { out_of: 0, finding: "Fast math was not tried.", advice: "Try -ffast-math." },
];

const LIBRARIES = [
  { name: "heat", path: "/home/user/heat/heat", category: "binary", seen: true, share: 0.52 },
  {
    name: "libgomp.so.1",
    path: "/usr/lib/libgomp.so.1",
    category: "omp",
    seen: true,
    share: 0.13,
    problem: "The file is truncated.",
  },
  { name: "libz.so.1", path: "/usr/lib/libz.so.1", category: "others" },
];

const compiled = { module: "heat", compiler: "GNU C++17 12.2.0", flags_known: true };
const COMPILE_OPTIONS = [
  { ...compiled, file: "src/solver.cc", share: 0.45, flags: ["-g", "-O2"], missing: ["-march"] },
  { ...compiled, file: "src/grid.cc", share: 0.05, flags: times(60, (i) => `-mfeature${i}`) },
  { module: "libmesh.so", file: "src/mesh.cc", share: 0.02, compiler: "clang 19.1.7" },
  { module: "libstencil.so", share: 0.01, missing: ["-g"] },
];

function profile(variant, timed, thread_count) {
  const functions = sampledFunctions(timed, thread_count);
  const categories = categoriesOf(functions);
  const seconds = sum(timed.map((f) => f.seconds));
  const cpu_seconds = seconds * thread_count * 0.9;
  const whole = { active_seconds: cpu_seconds, categories };
  const serial = (i) => i < 12 || i % 40 > 36;
  const waiting = (i) => (serial(i) ? 0 : (thread_count - 1) * (0.15 + 0.08 * Math.sin(i * i)));
  return {
    variant,
    sampling: {
      sampler: "PERF_EVENT",
      description: "perf_event on cpu-clock, since this machine has no hardware counters.",
      samples: Math.round(cpu_seconds * 1000),
      period_seconds: 0.001,
    },
    metrics: {
      total_seconds: seconds,
      cpu_seconds,
      idle_seconds: 0,
      max_active_seconds: seconds,
      mean_active_seconds: seconds * 0.9,
      activity_ratio: 0.94,
      active_threads: thread_count * 0.9,
      cpu_activity: 0.9,
      affinity_stability: 0.991,
      user_code_share: 0.73,
      compile_options_score: 0.749,
      partly_parallel_share: 0.06,
      blas1_share: 0,
      blas2_share: 0,
      libm_share: categories.math,
      potential: { perfect_runtime: { speedup: 1.04 }, perfect_balance: { speedup: 1.15 } },
    },
    categories: { ...Object.fromEntries(FIXED.map((key) => [key, 0])), ...categories },
    functions,
    nodes: [{ name: "node17", ...whole }],
    processes: [{ node: "node17", pid: 7000, name: "heat", thread_count, ...whole }],
    threads: times(Math.min(thread_count, 1000), (i) => ({
      node: "node17",
      pid: 7000,
      tid: 7000 + i,
      name: "heat",
      lifetime_seconds: seconds,
      active_seconds: seconds * (1 - (0.2 * i) / thread_count),
      runtime_seconds: seconds * 0.13,
      cpus: String(i % 192),
      categories: withWaiting(categories, Math.sin(i) / 20),
    })),
    process_count: 1,
    thread_count,
    timeline: {
      step_seconds: seconds / 200,
      working: times(200, (i) => (serial(i) ? 1 : thread_count - waiting(i))),
      in_runtime: times(200, waiting),
    },
    libraries: LIBRARIES,
    compile_options: COMPILE_OPTIONS,
    checks: CHECKS,
  };
}

const FACTORS = new Map([
  ["orig", [1]],
  ["clang-O3-native-fastmath", [0.6, 0.7, 1.3, 0.5, 0, 1.1, 0.9]],
  [BEST, [0.5, 0.6, 1.25, 0.6, 1, 0.1, 0.95]],
  ["gcc-O3-native", [0.55, 0.65, 1.1, 0.7, 1, 0.95]],
  ["gcc-O3", [0.8, 0.9, 1, 0.9, 1, 0.99]],
]);

export function profiled({ functions = 40, threads = 8 } = {}) {
  const report = faster();
  const timed = [...FACTORS].map(([name, factors]) => [name, timedFunctions(factors, functions)]);
  return {
    ...report,
    campaign: {
      ...report.campaign,
      machine: {
        ...report.campaign.machine,
        micro_architecture: "znver4",
        frequency_driver: "acpi-cpufreq",
        frequency_governor: "performance",
        huge_pages: "madvise",
        perf_event_paranoid: 0,
      },
    },
    profiles: timed.map(([name, list]) => profile(name, list, threads)),
    comparison: timed[0][1].map(({ name, module, file, line }, i) => ({
      function: name,
      module,
      file,
      line,
      seconds: Object.fromEntries(timed.map(([variant, list]) => [variant, list[i].seconds])),
    })),
    explanations: timed.slice(1).map(([variant]) => ({
      variant,
      against: "orig",
      sentences: [
        `${variant} gains most in \`${FUNCTIONS[0][0]}\` and \`${LONG_NAME}\`.`,
        `It also differs in \`${FUNCTIONS[5][0]}\`.`,
      ],
      runs_other_code: variant.includes("fastmath"),
    })),
  };
}

export function emptyProfile(variant) {
  return {
    variant,
    sampling: { sampler: "TIMER", description: "A timer, since perf_event_open was refused." },
    notes: ["The program ended before the first sample."],
    metrics: { total_seconds: 0.0004 },
  };
}

/** A campaign in which one profiled run crashed and another gave no sample. */
export function flawed() {
  const report = profiled();
  const [whole, crashed] = report.profiles;
  Object.assign(crashed, { partial: true, notes: ["The program was killed by SIGSEGV."] });
  Object.assign(crashed.sampling, { lost_samples: 1234, start_seconds: 0.5 });
  whole.metrics.instructions_per_cycle = 2.31;
  const profiles = [whole, crashed, emptyProfile("gcc-O3")];
  return { ...report, profiles, comparison: [], explanations: [] };
}

/** As `qaas profile` gives it. */
export function lone(only = { ...profiled().profiles[0], variant: "heat" }) {
  const { id, name, submitted, machine } = profiled().campaign;
  const run_command = "./heat --size 400";
  const software = { qaas: "0.1.0" };
  return { campaign: { id, name, submitted, run_command, machine, software }, profiles: [only] };
}

/** Puts each new name for an old one, in keys and texts alike. */
export function renamed(report, names) {
  const inJson = (text) => JSON.stringify(text).slice(1, -1);
  const rename = (json, [from, to]) => json.replaceAll(inJson(from), () => inJson(to));
  return JSON.parse(names.reduce(rename, JSON.stringify(report)));
}
