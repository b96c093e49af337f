// Invented reports, in the form of report.json.

const machine = {
  host: "node17",
  architecture: "x86_64",
  cpu_model: "AMD EPYC 9654 96-Core Processor",
  instruction_sets: ["sse4_2", "avx", "avx2", "fma", "avx512f"],
  sockets: 2,
  numa_nodes: 8,
  cores: 192,
  hardware_threads: 384,
  caches: [
    { name: "L1d", bytes: 32 << 10, count: 192 },
    { name: "L3", bytes: 32 << 20, count: 24 },
  ],
  memory_bytes: 768 * 2 ** 30,
  offered_cpus: "0-95",
  kernel: "Linux 6.1.0",
  operating_system: "Debian GNU/Linux 12",
};

export function variant(name, flags, rest) {
  const compiler = name.startsWith("clang") ? "clang" : "gcc";
  const compiler_version = compiler === "gcc" ? "12.2.0" : "19.1.7";
  return { name, flags, compiler, compiler_version, ...rest };
}

/** `confirmed` of its `count` runs are the confirmation's. */
export function ranked(name, flags, value, count, confirmed = 0) {
  const seconds = 1.8 / value;
  const runs = Array.from({ length: count }, (_, i) => ({
    seconds: seconds * (1 + 0.025 * Math.sin(i * i * 1.3)),
    phase: i < count - confirmed ? "RACE" : "CONFIRMATION",
    round: i + 1,
    warm_up: count === 1,
    node: machine.host,
  }));
  const built = variant(name, flags, { status: "OK", seconds, runs });
  const group = {
    compiler: `${built.compiler} ${built.compiler_version}`,
    flags: [...(flags || "-O2").split(" "), "-fopenmp", "-g"],
    removed: flags ? ["-O2"] : [],
  };
  const isBaseline = name === "orig";
  const interval = count >= 6 && !isBaseline && { low: value / 1.024, high: value * 1.021 };
  return {
    ...built,
    speedup: { value, ...interval },
    ...(!isBaseline && {
      evidence: confirmed ? "CONFIRMATION" : "RACE",
      pairs: confirmed || count,
    }),
    build_seconds: 2 + flags.length / 9,
    code_bytes: 9000 + 3100 * flags.length,
    relaxed_math: flags.includes("fast-math"),
    effective_flags: [
      { ...group, step: "c", file_count: 5, files: ["src/grid.c", "src/solver.c"] },
      { ...group, step: "link" },
    ],
  };
}

export function report(verdict, variants) {
  const challenger = variants.find((v) => v.evidence === "CONFIRMATION");
  return {
    campaign: {
      id: "heat-3f9a",
      name: "heat",
      submitted: "2025-03-01T10:20:00Z",
      source: "/home/user/heat",
      build_command: "make -j{jobs}",
      run_command: "{executable} --size 400",
      threads: 8,
      checks: ["energy = (\\S+) in stdout is within 1e-09 of the baseline's"],
      baseline: "orig",
      margin: 0.01,
      seed: 42,
      machine,
      software: { qaas: "0.1.0", gcc: "12.2.0", clang: "19.1.7" },
      seconds: 131,
      run_count: variants.flatMap((v) => v.runs ?? []).length,
      noise: 0.018,
    },
    verdict: verdict && {
      best: "orig",
      challenger: challenger?.name,
      speedup: challenger?.speedup,
      pairs: challenger?.pairs,
      ...verdict,
    },
    variants,
    best_build: verdict && { build_command: "make -j8 NOTE='a b' && echo \"$HOME\"" },
  };
}

export function faster() {
  const best = "gcc-O3-native-lto";
  const summary = `${best} wins: against orig it is 1.42× as fast (95% interval 1.39× to 1.45×), and it passed every check.`;
  const notes = [`The race did not separate ${best} from clang-O3-native-fastmath.`];
  return report({ kind: "FASTER", best, summary, notes }, [
    ranked(best, "-O3 -march=native -flto", 1.42, 17, 10),
    ranked("clang-O3-native-fastmath", "-O3 -march=native -ffast-math", 1.43, 7),
    ranked("gcc-O3-native", "-O3 -march=native", 1.35, 6),
    ranked("clang-O3-native-width512", "-O3 -march=native -mprefer-vector-width=512", 1.27, 3),
    ranked("gcc-O3", "-O3", 1.12, 2),
    ranked("orig", "", 1, 17, 10),
    { ...ranked("clang", "", 0.91, 1), build_seconds: undefined, code_bytes: undefined },
    variant("gcc-O2", "-O2", { status: "SAME_CODE", same_as: "orig" }),
    variant("gcc-Ofast", "-Ofast -march=native", {
      status: "WRONG_OUTPUT",
      reason: "energy is 1.0412, but the baseline's is 1.0409",
      log_tail: "step 400: residual 3.1e-07\nenergy = 1.0412",
    }),
    variant("clang-lto", "-O3 -flto", {
      status: "BUILD_FAILED",
      reason: "the build command exited with 2",
      log_tail: "ld: LLVMgold.so: error loading plugin\nmake: *** [Makefile:9: heat] Error 1",
    }),
    variant("gcc-sve", "-march=armv8-a+sve", {
      status: "SKIPPED",
      reason: "gcc refuses its flags",
    }),
  ]);
}

export const LINKER_ERROR = "in function `main': undefined reference to `solve' (`a')(`b')";

/** With backquotes in its sentences. */
export function withQuotes() {
  const result = { ...faster(), problem: "The disk is full; `qaas resume` carries on." };
  const change = (name, fields) =>
    Object.assign(
      result.variants.find((v) => v.name === name),
      fields,
    );
  change("gcc-O3", { notes: ["`run.train` gives the training a command of its own."] });
  change("gcc-Ofast", { reason: "comparing with 0 needs `absolute`", notes: ["`prepare` hung"] });
  change("clang-lto", { reason: LINKER_ERROR });
  return result;
}

export function undecided(kind) {
  return report({ kind, summary: "Keep orig: no variant is shown to beat it." }, [
    ranked("orig", "", 1, 20, 12),
    ranked("gcc-O3", "-O3", 0.987, 20, 12),
    ranked("gcc-O1", "-O1", 0.985, 8),
  ]);
}

export function single() {
  return report({ kind: "INCONCLUSIVE", summary: "Nothing was compared." }, [
    ranked("orig", "", 1, 1),
  ]);
}

export function failed() {
  return {
    ...report(undefined, [
      variant("orig", "", { status: "BUILD_FAILED", reason: "make exited 2" }),
    ]),
    problem: "The baseline did not build:\nheat.c:3: error: expected ';'",
  };
}

export function withMetric(higher_is_better) {
  const result = faster();
  result.campaign.metrics = [{ name: "rate", unit: "zones/s", higher_is_better }];
  for (const measured of result.variants.flatMap((v) => (v.runs ? [v, ...v.runs] : []))) {
    measured.metric = higher_is_better ? 1.8e6 / measured.seconds : measured.seconds * 1e6;
  }
  return result;
}

export function thousand() {
  const others = Array.from({ length: 999 }, (_, i) =>
    ranked(`gcc-block${i}`, `-O3 -DBLOCK=${i}`, 1 + 9 * 0.95 ** i, i ? 2 : 12, i ? 0 : 10),
  );
  return report({ kind: "FASTER", best: "gcc-block0", summary: "gcc-block0 wins." }, [
    ...others,
    ranked("orig", "", 1, 12, 10),
  ]);
}

export const HOSTILE = `</script><!--<script><img src=x onerror="alert(1)">$& | =cmd() ]]> ${"w".repeat(90)}`;

export function hostile() {
  const name = `${HOSTILE}\u2028\u0001\uffff`;
  const result = report({ kind: "FASTER", best: name, summary: name, notes: [name] }, [
    ranked(name, name, 2, 8, 6),
    ranked("__proto__", "-O1", 1.5, 2),
    ranked("orig", "", 1, 8, 6),
    variant("broken", name, { status: "RUN_FAILED", reason: name, log_tail: name }),
  ]);
  Object.assign(result.campaign, { name, source: name, checks: [name] });
  return result;
}
