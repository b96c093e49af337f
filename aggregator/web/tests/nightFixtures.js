// Invented reports of nights, sweeps and blames, in the form of report.json.
import { failed, faster, HOSTILE } from "./fixtures.js";

export const around = (value, by = 1.012) => ({ value, low: value / by, high: value * by });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const SLOWER = {
  variant: "gcc-O3",
  kind: "SLOWER",
  slowdown: around(1.124),
  summary: "gcc-O3 is 1.12× as slow as its reference of 2025-02-20.",
  changes: ["gcc went from 15.0.0 20250220 to 15.0.0 20250301.", "The variant's `env` has changed."],
  causes: ["`relax` lost 0.18 s: its loop at solver.c:41 is no longer vectorized."],
  functions: ["relax", "halo_exchange"],
};
const BROKEN = {
  variant: "clang-lto",
  kind: "BUILD_FAILED",
  summary: "clang-lto no longer builds.",
  log_tail: "ld: LLVMgold.so: error loading plugin\nmake: *** [Makefile:9: heat] Error 1",
};
const OPEN = {
  variant: "gcc-O3-native",
  kind: "UNRESOLVED",
  slowdown: around(1.03, 1.04),
  summary: "gcc-O3-native may be slower: 40 pairs did not settle it.",
};
export const REGRESSIONS = { SLOWER, BROKEN, OPEN };

function entry(variant, outcome, rest) {
  const reference = { campaign_id: "heat-20250220-020000", submitted: "2025-02-20T02:00:00Z" };
  return { variant, outcome, reference, pairs: rest?.slowdown && 12, ...rest };
}

export function night(regressions = [BROKEN, SLOWER, OPEN]) {
  const report = faster();
  const { runs } = report.variants.find(({ name }) => name === "gcc-O3");
  runs.push(...["SCREEN", "SCREEN", "TRIAL"].map((phase) => ({ ...runs[0], phase })));
  const series = [
    entry("orig", "SAME_CODE", { summary: "Its code is the reference's." }),
    entry("clang", "PASSED", { slowdown: { value: 1.002 }, pairs: 5, machine_change: 1.08 }),
    entry("gcc-O3-native-lto", "FASTER", { slowdown: around(0.93), becomes_reference: true }),
    entry("gcc-O2", "STARTED", { reference: undefined, becomes_reference: true }),
    ...regressions.map(({ variant, kind, slowdown, summary }) =>
      entry(variant, kind, { slowdown, summary }),
    ),
  ];
  const summary = `${regressions.length} of ${series.length} series need a look.`;
  const notes = ["`qaas accept heat-3f9a` takes tonight's builds as the references."];
  return {
    ...report,
    regressions,
    night: { summary, threshold: 0.02, series, notes },
  };
}

export function brokenBaseline() {
  const regressions = [{ ...BROKEN, variant: "orig", summary: "orig no longer builds." }];
  const series = [entry("orig", "BUILD_FAILED"), entry("gcc-O3", "NOT_JUDGED")];
  return { ...failed(), regressions, night: { summary: "1 regression.", threshold: 0.02, series } };
}

export function ofWorkload(workload, report = night()) {
  return { ...report, campaign: { ...report.campaign, workload } };
}

export function hostileNight() {
  const texts = { summary: HOSTILE, log_tail: HOSTILE, changes: [HOSTILE], functions: [HOSTILE] };
  const regression = { ...SLOWER, ...texts, variant: HOSTILE, causes: [`\`${HOSTILE}\``] };
  const report = ofWorkload(HOSTILE, night([regression]));
  Object.assign(report.night, { summary: HOSTILE, notes: [HOSTILE] });
  return report;
}

function cell(value, rest) {
  return {
    status: "OK",
    speedup: around(value),
    evidence: "RACE",
    seconds: 2 / value,
    build_cpu_seconds: 12 * value,
    code_bytes: Math.round(204800 * value),
    outcome: "PASSED",
    slowdown: around(1.003),
    ...rest,
  };
}

function program(name, cells, rest) {
  const orig = cell(1, { evidence: undefined, outcome: "SAME_CODE", slowdown: undefined });
  const summary = "gcc-O3 wins: against orig it is 1.25× as fast.";
  const fields = { name, folder: name, summary, baseline: "orig", best: "gcc-O3" };
  return { ...fields, cells: { orig, ...cells }, ...rest };
}

function sweepOf(programs, means, regressions = []) {
  return {
    campaign: { id: "nightly-1", name: "nightly", submitted: "2025-03-01T02:00:00Z" },
    regressions,
    sweep: { programs, means, summary: "gcc-O3 is best over all programs.", notes: ["A note."] },
  };
}

const mean = (variant, speedup, programs = 2) => ({
  variant,
  programs,
  ...(speedup && { speedup, build_time: 1.5, code_size: 1.1, slowdown: 1.01 }),
});

export function smallSweep() {
  const winner = cell(1.25, { evidence: "CONFIRMATION" });
  return sweepOf(
    ["lua", "heat"].map((name) => program(name, { "gcc-O3": winner })),
    [mean("gcc-O3", 1.25), mean("orig", 1)],
  );
}

export function sweep() {
  const slower = { evidence: "CONFIRMATION", outcome: "SLOWER", slowdown: SLOWER.slowdown };
  const broken = { status: "BUILD_FAILED", outcome: "BUILD_FAILED" };
  return sweepOf(
    [
      program(
        "heat/small",
        { "gcc-O3": cell(1.25, slower), "clang-lto": broken },
        { exit_code: 1 },
      ),
      program("heat/large #2", { "gcc-O3": cell(1.1), "clang-lto": cell(0.8) }),
      { name: "zlib", exit_code: 2, summary: "qaas.yaml:3: unknown key `bild`." },
    ],
    [mean("gcc-O3", 1.173), mean("orig", 1), mean("clang-lto", undefined, 1)],
    [BROKEN, SLOWER].map((regression) => ({ ...regression, program: "heat/small" })),
  );
}

export function largeSweep() {
  const variants = many(29, (i) => (i ? `${i % 2 ? "clang" : "gcc"}_O3_native_v${i}` : "gcc-O3"));
  const cellAt = (row, column) =>
    (row * 7 + column) % 61 === 9
      ? { status: "WRONG_OUTPUT" }
      : cell(1.4 - column / 40 + 0.15 * Math.sin(row * 5 + column));
  const cellsOf = (row) => Object.fromEntries(variants.map((name, i) => [name, cellAt(row, i)]));
  return sweepOf(
    many(30, (row) => program(`benchmark-${row}/reference`, cellsOf(row))),
    [...variants, "orig"].map((name, i) => mean(name, i % 5 === 4 ? undefined : 1.4 - i / 40, 29)),
  );
}

export const HOSTILE_FOLDERS = ["javascript:alert(1)", "//host/x", "\\\\host\\x", "a?b#c%2e"];

export function hostileSweep() {
  const programs = HOSTILE_FOLDERS.map((folder, index) =>
    program(`${HOSTILE}${index}`, { [HOSTILE]: cell(2) }, { folder, summary: HOSTILE }),
  );
  const means = [mean(HOSTILE, 2), mean("constructor")];
  return { ...sweepOf(programs, means, [{ ...SLOWER, program: HOSTILE }]), problem: HOSTILE };
}

export function blame(changes) {
  const { campaign, variants } = faster();
  const pair = ["gcc-O3-native", "clang"].map((name) => variants.find((v) => v.name === name));
  for (const run of pair.flatMap(({ runs }) => runs)) run.phase = "TRIAL";
  return {
    campaign,
    variants: pair,
    blame: {
      good: "gcc-O3-native",
      bad: "clang",
      symptom: "SLOWER",
      cause: "FILES",
      files: ["src/solver.c", "src/grid.c"],
      file_count: 32,
      summary: "src/solver.c and src/grid.c make clang slow.",
      notes: ["Link-time optimisation was off in the mixed builds."],
      slowdown: around(1.48),
      cause_slowdown: around(1.45),
      confirmed: true,
      steps: [
        { name: "the link alone", outcome: "passes" },
        { name: "16 of 32 files", outcome: "1.46× as slow", files: ["src/grid.c", "src/io.c"] },
        { name: "2 of 32 files", outcome: "1.45× as slow", files: ["src/grid.c", "src/solver.c"] },
      ],
      ...changes,
    },
  };
}
