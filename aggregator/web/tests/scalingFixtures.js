// Invented reports with scaling studies, in the form of report.json.
import { faster, HOSTILE } from "./fixtures.js";
import { looped } from "./loopFixtures.js";
import { BEST, LONG_NAME, profiled, renamed, sum, times } from "./profileFixtures.js";

export const OTHER = "clang-O3-native-fastmath";

/** Two sockets of 96 cores in six NUMA nodes. A core's second thread is 192 further on. */
const LARGE = {
  numa_nodes: 6,
  offered_cpus: "0-383",
  cpus: times(384, (i) => {
    const core = Math.floor(i / 2);
    const [numa_node, socket] = [Math.floor(core / 32), Math.floor(core / 96)];
    return { id: core + (i % 2) * 192, core, numa_node, socket, offered: true };
  }),
};

const SMALL = {
  cpu_model: "Intel Xeon",
  sockets: 1,
  numa_nodes: 1,
  cores: 2,
  hardware_threads: 2,
  offered_cpus: "0-1",
  cpus: times(2, (id) => ({ id, core: id, offered: true })),
};

/** Four performance cores with SMT, the first outside the mask, and four efficiency cores. */
const MIXED = {
  ...SMALL,
  cores: 8,
  hardware_threads: 12,
  offered_cpus: "2-7,16-19",
  cpus: [
    ...times(8, (id) => ({ id, core: Math.floor(id / 2), kind: 1, offered: id > 1 })),
    ...times(4, (i) => ({ id: 16 + i, core: 4 + i, offered: true })),
  ],
};

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function rankRuns({ ranks, threads, placement }, seconds, mpi) {
  const cpuOf = (i) => (placement === "spread" ? Math.floor((i * 192) / (ranks * threads)) : i);
  return times(ranks, (rank) => {
    const cpus = times(threads, (thread) => cpuOf(rank * threads + thread));
    const helpers = mpi ? [cpus.join(","), cpus.join(",")] : [];
    const thread_masks = [...cpus.map(String), ...helpers];
    return { cpus, thread_masks, seconds, cpu_seconds: seconds * threads * 0.9 };
  });
}

const WHOLE = looped().profiles[0];

function pointProfile(variant, { ranks }, cpus, seconds, loss) {
  const waiting = Math.max(0, loss.serial + loss.imbalance + loss.runtime);
  const mpi = ranks > 1 ? waiting * 0.7 : 0;
  const working = 1 - waiting;
  return {
    variant,
    sampling: { ...WHOLE.sampling, samples: Math.round(seconds * cpus * 250) },
    metrics: { total_seconds: seconds, cpu_seconds: seconds * cpus },
    categories: {
      binary: working * 0.7,
      "libstencil.so": working * 0.2,
      math: working * 0.1,
      mpi,
      omp: waiting - mpi,
    },
    checks: [
      { score: 0, out_of: 3, finding: `Too few functions use all ${cpus} CPUs.` },
      ...WHOLE.checks,
    ],
    loops: WHOLE.loops
      .slice(0, 4)
      .map((loop, i) => ({ ...loop, share: i < 3 ? loop.share : 0 }))
      .map((loop) => ({ ...loop, parent: undefined, lines: [], instructions: [] })),
  };
}

function culpritsOf(seconds, { serial, imbalance, slowdown }) {
  const culprit = (name, file, line, loss) => {
    const lost_share = sum(Object.values(loss));
    const own = seconds * (lost_share + 0.05);
    const efficiency = 0.05 / (lost_share + 0.05);
    const figures = { seconds: own, reference_seconds: own * 3, efficiency, lost_share, loss };
    return { name, module: "heat", file, line, ...figures };
  };
  const worstFirst = (all) =>
    all.filter((c) => c.lost_share > 0).sort((a, b) => b.lost_share - a.lost_share);
  const relax = { imbalance, slowdown: slowdown * 0.8 };
  return {
    functions: worstFirst([
      culprit("read_mesh(char const*)", "src/mesh.cc", 144, { serial }),
      culprit("relax(Grid&, double)", "src/solver.cc", 40, relax),
      culprit(LONG_NAME, "include/heat/stencil.h", 53, { slowdown: slowdown * 0.2 }),
    ]),
    loops: worstFirst([
      { ...culprit("parse_cells", "src/mesh.cc", 151, { serial }), inlined_into: "read_mesh" },
      culprit("relax(Grid&, double)", "src/solver.cc", 44, relax),
    ]),
  };
}

function named(layout, mpi) {
  const { ranks, threads, placement, either_placement } = layout;
  const size = [...(mpi ? [plural(ranks, "rank")] : []), plural(threads, "thread")].join(" × ");
  return { ...layout, nodes: 1, name: either_placement ? size : `${size}, ${placement}` };
}

/** Its time is the ideal one and four kinds of loss, each of which is a multiple of that. */
function measured(layout, { variant, mpi, mode, serial, alone, first }) {
  const cpus = layout.ranks * layout.threads;
  const k = cpus / first;
  const crowding = layout.placement === "spread" ? -0.12 * Math.sin(Math.log(k) / 1.672) : 0;
  const extra = {
    serial: serial * (k - 1),
    imbalance: 0.02 * Math.log2(k) + 0.001 * (layout.threads - 1),
    runtime: 0.004 * Math.log2(k) + 0.003 * (layout.ranks - 1),
    slowdown: crowding + (layout.placement === "compact" && k < 192 ? 0.03 * Math.log2(k) : 0),
  };
  const stretch = 1 + sum(Object.values(extra));
  const seconds = (alone / (mode === "weak" ? 1 : k)) * stretch;
  const loss = Object.fromEntries(Object.entries(extra).map(([key, x]) => [key, x / stretch]));
  const efficiency = 1 / stretch;
  const value = k * efficiency;
  const [below, above] = k > 1 ? [0.96, 1.05] : [1, 1];
  return {
    ...named(layout, mpi),
    status: "OK",
    seconds,
    speedup: { value, low: value * below, high: value * above },
    efficiency,
    efficiency_low: efficiency * below,
    efficiency_high: efficiency * above,
    pairs: 6,
    runs: times(6, (i) => ({ round: i + 1, seconds: seconds * (1 + 0.02 * Math.sin(i * 2)) })),
    rank_runs: rankRuns(layout, seconds, mpi),
    mpi_floor_seconds: mpi ? 0.3 + layout.ranks / 400 : undefined,
    ...(k > 1 && { loss, ...culpritsOf(seconds, loss) }),
    profile: pointProfile(variant, layout, cpus, seconds, loss),
  };
}

const layout = (ranks, threads, placement = "compact", rest = {}) => ({
  ranks,
  threads,
  placement,
  ...rest,
});
const either = (ranks, threads) => layout(ranks, threads, "compact", { either_placement: true });
const both = (ranks, threads) =>
  [1, 192].includes(ranks * threads)
    ? [either(ranks, threads)]
    : [layout(ranks, threads), layout(ranks, threads, "spread")];

/** A layout that has a status did not run well. */
function study(layouts, changes = {}) {
  const cpusOf = ({ ranks, threads }) => ranks * threads;
  const sorted = [...layouts].sort((a, b) => cpusOf(a) - cpusOf(b) || a.ranks - b.ranks);
  const defaults = { study: 1, variant: BEST, mode: "strong", mpi: false, serial: 0.01, alone: 96 };
  const { serial, alone, ...entry } = { ...defaults, ...changes };
  const model = { ...entry, serial, alone, first: cpusOf(sorted.find((one) => !one.status)) };
  const points = sorted.map((one) => (one.status ? named(one, entry.mpi) : measured(one, model)));
  const good = points.filter((point) => point.status === "OK");
  const fastest = good.reduce((a, b) => (b.speedup.value > a.speedup.value ? b : a));
  return {
    points,
    reference: good[0].name,
    fastest: fastest.name,
    largest_efficient: good.findLast((point) => point.efficiency >= 0.7).name,
    serial_fraction: serial * 1.2,
    serial_fraction_low: serial * 1.1,
    serial_fraction_high: serial * 1.3,
    summary: `${entry.variant} is fastest with ${fastest.name}: ${fastest.speedup.value.toFixed(1)}× as fast as with ${good[0].name}.`,
    explained: fastest.name,
    causes: [
      "Serial code costs most of the time, above all in `read_mesh(char const*)`.",
      "Threads wait for each other in `relax(Grid&, double)`.",
    ],
    notes: ["The clock was not fixed, so fewer cores may have run faster."],
    ...entry,
  };
}

function report(machine, scaling, campaign = {}, base = faster()) {
  Object.assign(base.campaign, campaign, { machine: { ...base.campaign.machine, ...machine } });
  return { ...base, scaling };
}

const COUNTS = [1, 2, 4, 8, 16, 32, 64, 96, 128, 192];
const THREADS = COUNTS.flatMap((threads) => both(1, threads));

export const openMp = () => report(LARGE, [study(THREADS)]);

const GRID = [1, 2, 6, 12, 24, 48, 192]
  .flatMap((ranks) => [1, 4, 8, 16].map((threads) => [ranks, threads]))
  .filter(([ranks, threads]) => ranks * threads <= 192)
  .flatMap(([ranks, threads]) => both(ranks, threads));
const HYBRID = { mpi: true, serial: 0.003 };

/** Its race ran under MPI too. */
export function hybrid() {
  const campaign = { ranks: 2, threads: 4, launcher: "srun --mpi=pmix" };
  const result = report(LARGE, [study(GRID, HYBRID)], campaign, looped());
  for (const run of result.variants.flatMap((variant) => variant.runs ?? [])) {
    run.rank_runs = rankRuns(layout(2, 4, "spread"), run.seconds, true);
  }
  for (const { processes, threads } of result.profiles) {
    processes[0].rank = 0;
    const idle = { rank: undefined, active_seconds: 0.001, categories: { io: 1 } };
    processes.push({ ...processes[0], pid: 6999, name: "sh", ...idle });
    threads.forEach((thread, i) => (thread.rank = Math.floor(i / 4)));
  }
  return result;
}

export function hybridVariants() {
  const other = { ...HYBRID, variant: OTHER, serial: 0.008, alone: 70 };
  return report(LARGE, [study(GRID, HYBRID), study(GRID, other)]);
}

/** Every layout fills the node. */
export function fullNode() {
  const layouts = [2, 6, 24, 192].map((ranks) => either(ranks, 192 / ranks));
  const unfitted = { serial_fraction: undefined, serial_fraction_low: undefined };
  return report(LARGE, [study(layouts, { mpi: true, ...unfitted })]);
}

export function weakMpi() {
  const refused = (ranks) =>
    layout(ranks, 1, "compact", {
      status: "RUN_FAILED",
      reason: "rank 0 exited with 255",
      log_tail: "Num processors must be a cube of an integer (1, 8, 27, ...)",
    });
  const layouts = [
    ...[1, 8, 27, 64, 125].map((n) => layout(n, 1, "compact", { vars: { grid: `${n} 1 1` } })),
    ...[2, 4].map(refused),
    layout(512, 1, "compact", { status: "SKIPPED", reason: "the node offers 384 CPUs" }),
  ];
  const weak = study(layouts, { mpi: true, mode: "weak", serial: 0.001, alone: 2 });
  for (const point of weak.points.filter(({ seconds }) => seconds)) {
    point.metric = (1e6 * point.ranks) / point.seconds;
  }
  const metrics = [{ name: "rate", unit: "zones/s", higher_is_better: true }];
  const fit = { serial_fraction: 0.35, serial_fraction_low: 0.3, serial_fraction_high: 0.4 };
  return report(LARGE, [{ ...weak, ...fit }], { ranks: 1, threads: 1, metrics });
}

/** Two variants in one study, and a second study. */
export function twoVariants() {
  const other = study(THREADS, { variant: OTHER, serial: 0.04, alone: 60 });
  return report(LARGE, [study(THREADS), other, { ...weakMpi().scaling[0], study: 2 }]);
}

/** The second variant could not run on one thread, so its reference is another. */
export function otherReferences() {
  const compact = [2, 4, 8].map((threads) => layout(1, threads));
  const late = layout(1, 1, "compact", { status: "TIMED_OUT", reason: "it took over 10 min" });
  return report(LARGE, [
    study([layout(1, 1), ...compact]),
    study([late, ...compact], { variant: OTHER }),
  ]);
}

const unheeded = (ranks, threads) =>
  layout(ranks, threads, "compact", {
    status: "IGNORED",
    reason: `it ran 1 thread, though ${threads} were asked for`,
    seconds: 96.2,
  });

export function ignoredThreads() {
  const { points, reference } = study([layout(1, 1), unheeded(1, 2), unheeded(1, 4)]);
  const summary = `${BEST} takes no notice of its thread count, so how it scales is not known.`;
  const names = { reference, fastest: reference, largest_efficient: reference };
  return report(LARGE, [{ study: 1, variant: BEST, mode: "strong", points, summary, ...names }]);
}

/** It heeds its ranks, and not its threads. */
export function partlyIgnored() {
  const layouts = [1, 2, 4].flatMap((ranks) => [layout(ranks, 1), unheeded(ranks, 2)]);
  return report(LARGE, [study(layouts, { mpi: true })]);
}

export function twoCores() {
  const result = report(SMALL, [study([either(1, 1), either(1, 2)], { serial: 0.25, alone: 2 })]);
  for (const run of result.variants[0].runs) run.rank_runs = rankRuns(layout(1, 1), 1, false);
  return result;
}

/** As with `profile: none`, on a node with two kinds of core. */
export function unprofiled() {
  const entry = study([layout(1, 1), layout(2, 2)], { mpi: true, causes: [] });
  const bare = { profile: undefined, loss: undefined, functions: [], loops: [] };
  for (const point of entry.points) Object.assign(point, bare);
  const rank = (cpus) => ({ cpus, thread_masks: cpus.map(String), seconds: 27, cpu_seconds: 50 });
  entry.points[0].rank_runs = [rank([2])];
  entry.points[1].rank_runs = [rank([2, 3]), rank([4, 6])];
  return report(MIXED, [entry]);
}

export function hostileScaling() {
  const [weak] = weakMpi().scaling;
  const scaling = [weak, { ...weak, variant: "__proto__" }];
  return renamed(report(LARGE, scaling, { ranks: 1, launcher: HOSTILE }, profiled()), [
    [BEST, HOSTILE],
    ["125 ranks × 1 thread, compact", HOSTILE],
    ["read_mesh(char const*)", HOSTILE],
    ["src/mesh.cc", HOSTILE],
    ["libstencil.so", HOSTILE],
    ["125 1 1", HOSTILE],
    ["rank 0 exited with 255", HOSTILE],
    ["Num processors", HOSTILE],
  ]);
}
