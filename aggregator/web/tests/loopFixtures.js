// Invented reports with loops, in the form of report.json.
import { BEST, lone, LONG_NAME, profiled, sum, times } from "./profileFixtures.js";

const RELAX = "relax(Grid&, double)";
const AT = "Grid::at(long) const";

const SOURCE = [
  "    for (long j = 1; j < n - 1; ++j) {",
  "      double around = grid.at(row + j - n) + grid.at(row + j + n);",
  "      if (fixed[j]) around = 0;",
  "      next[j] = around / weight[index[j]];",
  "",
  "      change += next[j] * next[j];",
  "    }",
];

/** Text, line, part of the loop's samples, and marks. */
const ASSEMBLY = [
  ["vmovsd\t(%rsi,%rax,8), %xmm0", 45, 0.04, { inlined: AT }],
  ["vaddsd\t(%rdi,%rax,8), %xmm0, %xmm0", 45, 0.08],
  ["cmpb\t$0, (%r8,%rax)", 46, 0.01],
  ["jne\t0x1400", 46, 0],
  ["movslq\t(%r9,%rax,4), %rdx", 47, 0.03],
  ["vdivsd\t(%r10,%rdx,8), %xmm0, %xmm0", 47, 0.12],
  ["vmovsd\t%xmm0, (%rcx,%rax,8)", 47, 0.5],
  ["vfmadd231sd\t%xmm0, %xmm0, %xmm1", 49, 0.18],
  ["incq\t%rax", 44, 0.02],
  ["cmpq\t%rax, %r11", 44, 0],
  ["jne\t0x11a0", 44, 0.01],
  ["vxorpd\t%xmm0, %xmm0, %xmm0", 46, 0.01, { after_gap: true, off_path: true, packed: true }],
  ["jmp\t0x11b0", undefined, 0, { off_path: true }],
];

const hex = (address) => `0x${address.toString(16)}`;

/** A longer one goes on with the same code, ten lines further down each time. */
function listing(share, count) {
  const copies = Math.ceil(count / ASSEMBLY.length);
  const instructions = times(count, (i) => {
    const [text, line, part, marks] = ASSEMBLY[i % ASSEMBLY.length];
    return {
      address: hex(0x11a0 + 4 * i),
      text,
      line: line && line + 10 * Math.floor(i / ASSEMBLY.length),
      share: (share * part) / copies,
      ...marks,
    };
  });
  const lines = times(copies, (copy) =>
    SOURCE.map((text, i) => ({ text, line: 44 + 10 * copy + i })),
  ).flat();
  const shareOf = (line) => sum(instructions.filter((i) => i.line === line).map((i) => i.share));
  return { instructions, lines: lines.map((one) => ({ ...one, share: shareOf(one.line) })) };
}

const ISSUES = [
  {
    kind: "EXPENSIVE_FP",
    points: 4,
    groups: ["COMPUTATION"],
    finding: "It has 1 division.",
    advice: "Multiply by a reciprocal that is computed outside the loop.",
  },
  {
    kind: "INDIRECT_ACCESS",
    points: 4,
    groups: ["DATA_ACCESS", "VECTORISATION_ROADBLOCK"],
    finding: "1 address is loaded in the loop.",
    advice: "Store the data in the order in which it is read.",
  },
  {
    kind: "CALLS",
    points: 1,
    groups: ["FLOW", "VECTORISATION_ROADBLOCK"],
    finding: "It calls `exp`.",
  },
];

function loop(id, share, rest) {
  return {
    id,
    function: RELAX,
    module: "heat",
    address: hex(0x1100 + 0xa0 * id),
    user_code: true,
    file: "src/solver.cc",
    level: "SINGLE",
    share,
    seconds: share * 1.8,
    nest_share: share,
    nest_seconds: share * 1.8,
    instruction_count: ASSEMBLY.length,
    ...rest,
  };
}

const SCALAR = {
  paths: 2,
  vectorisation_ratio: 0,
  vector_length_use: 0.125,
  vector_bits: 0,
  cycles: 4.5,
  bottleneck: "DIVIDER",
  bounds: { front_end: 1.83, ports: 4.5, loop_carried: 4 },
  what_if: { no_scalar_integer: 1, fp_vectorised: 2.4, fully_vectorised: 4, fp_arithmetic_only: 1 },
  issues: ISSUES,
};
const PACKED = {
  ...SCALAR,
  paths: 1,
  vectorisation_ratio: 1,
  vector_length_use: 0.5,
  vector_bits: 256,
  cycles: 2,
  bottleneck: "FP_AND_VECTOR_UNITS",
  bounds: { front_end: 1.5, ports: 2, loop_carried: 1 },
  what_if: { no_scalar_integer: 1.12, fp_vectorised: 1.3, fully_vectorised: 2 },
  issues: [],
};

function hottestLoops(variant) {
  const { instructions, lines } = listing(0.03, ASSEMBLY.length);
  return [
    loop(1, 0.3, {
      ...(variant.includes("fastmath") ? PACKED : SCALAR),
      ...listing(0.3, ASSEMBLY.length),
      parent: 4,
      level: "INNERMOST",
      source_function: "relax",
      line: 44,
      first_line: 44,
      last_line: 50,
      dependence: "FP_REDUCTION",
      counted: true,
      calls: ["exp", "[indirect]"],
      array_access_efficiency: 0.7,
      streams: [
        { stride: "UNIT", stride_bytes: 8, access_bytes: 8, loads: 2, line: 45 },
        { stride: "CONSTANT", stride_bytes: -3200, access_bytes: 8, stores: 1, line: 47 },
        { stride: "INDIRECT", access_bytes: 8, loads: 1 },
      ],
      remarks: [
        {
          compiler: "gcc 12.2.0",
          file: "src/solver.cc",
          line: 46,
          message: "not vectorized: control flow in loop.",
          advice: "Turn the branch into a selection.",
        },
      ],
    }),
    loop(2, 0.15, { ...PACKED, function: LONG_NAME, file: "include/heat/stencil.h", line: 57 }),
    loop(3, 0.05, {
      function: "read_mesh(char const*)",
      module: "libmesh.so",
      file: "",
      problem: "it has several entries (irreducible flow)",
      instructions: instructions.map(({ address, text, share }) => ({ address, text, share })),
      source_problem: "it has no debug information",
    }),
    loop(4, 0.03, {
      ...SCALAR,
      level: "OUTERMOST",
      line: 42,
      nest_share: 0.33,
      nest_seconds: 0.594,
      paths: 1000,
      what_if: { fully_vectorised: 12.5, perfect_flow: 12.5 },
      instruction_count: 2400,
      instructions,
      lines: lines.map(({ line, share }) => ({ line, share })),
      source_problem: "the file has changed since the build",
    }),
  ];
}

function potential(gain, loops, loops_for_80_percent) {
  const cumulative = times(loops, (i) => 1 + (gain * (1 - 1 / (i + 2))) / (1 - 1 / (loops + 1)));
  return { speedup: 1 + gain, loops_for_80_percent, cumulative };
}

const buckets = (...rows) =>
  rows.map(([label, loops, share]) => ({ label, loops, share, innermost_share: share * 0.75 }));

function withLoops(profile, count, listed) {
  const hottest = hottestLoops(profile.variant);
  const small = times(count - hottest.length, (i) =>
    loop(hottest.length + 1 + i, 0.02 / (i + 1), {
      ...(i % 3 ? SCALAR : PACKED),
      ...(i < listed && { ...listing(0.02 / (i + 1), 600), instruction_count: 600 }),
      function: `step_${i}(int)`,
      file: "src/steps.cc",
      line: 100 + i,
    }),
  );
  return {
    ...profile,
    metrics: {
      ...profile.metrics,
      loop_share: 0.62,
      innermost_loop_share: 0.59,
      array_access_efficiency: 0.81,
      potential: {
        ...profile.metrics.potential,
        no_scalar_integer: potential(0.05, 12, 3),
        fp_vectorised: potential(0.3, 30, 4),
        fully_vectorised: potential(0.6, 40, 4),
        fp_arithmetic_only: potential(0.15, 20, 4),
        perfect_flow: { speedup: 1 },
      },
    },
    loops: [...hottest, ...small],
    loop_summary: {
      loop_count: count + 7,
      cpu: { name: "znver4", vector_bits: 512, note: "This is the nearest model to the CPU." },
      by_share: buckets(
        ["under 2%", 43, 0.09],
        ["2 to 4%", 1, 0.03],
        ["4 to 8%", 1, 0.05],
        ["8% or more", 2, 0.45],
      ),
      by_instructions: buckets(
        ["under 32", 44, 0.56],
        ["32 to 999", 2, 0.03],
        ["1,000 or more", 1, 0.03],
      ),
      by_paths: buckets(
        ["1", 13, 0.18],
        ["2", 32, 0.36],
        ["3 to 999", 0, 0],
        ["1,000 or more", 1, 0.03],
        ["unknown", 1, 0.05],
      ),
      notes: ["`libmesh.so` has no debug information."],
    },
  };
}

const place = { function: RELAX, file: "src/solver.cc", line: 44 };
const UPPER_BOUND = {
  loop: 2,
  function: LONG_NAME,
  file: "include/heat/stencil.h",
  line: 57,
  speedup: 1.08,
  finding: "It takes 15% of the time, and uses half of the vector width.",
  advice: "Try `-mprefer-vector-width=512`.",
};

const COMPARISON = [
  {
    ...place,
    against: "orig",
    summary:
      "Scalar under orig, 256-bit under clang-O3-native-fastmath: measured 3.1 times as fast.",
    variants: {
      orig: { seconds: 0.62, vector_bits: 0, vectorisation_ratio: 0, loops: [1] },
      [BEST]: { seconds: 0.5, vector_bits: 0, vectorisation_ratio: 0, loops: [1], speedup: 1.24 },
      "clang-O3-native-fastmath": {
        seconds: 0.2,
        vector_bits: 256,
        vectorisation_ratio: 1,
        loops: [1, 5, 9999],
        speedup: 3.1,
      },
      "gcc-O3-native": { seconds: 0.55, loops: [1] },
    },
  },
  {
    function: LONG_NAME,
    file: "include/heat/stencil.h",
    line: 57,
    against: "gcc-O3",
    variants: { "gcc-O3": { seconds: 0.27, vector_bits: 256, vectorisation_ratio: 1, loops: [2] } },
  },
];

/** `listed` of each profile's small loops have 600 instructions. */
export function looped({ loops = 40, listed = 1 } = {}) {
  const report = profiled();
  const measured = {
    ...place,
    loop: 1,
    speedup: 1.22,
    measured: true,
    finding: "It is scalar here, and 2.5 times as fast under clang-O3-native-fastmath.",
    advice: "Let the compiler reorder the sum in `change`.",
  };
  return {
    ...report,
    profiles: report.profiles.map((profile) => withLoops(profile, loops, listed)),
    loop_comparison: COMPARISON,
    recommendations: [measured, UPPER_BOUND].map((step) => ({ ...step, variant: BEST })),
  };
}

/** As `qaas profile` gives it. `changes` replace fields of the profile. */
export function loneLooped(changes) {
  return {
    ...lone({ ...withLoops(lone().profiles[0], 40, 1), ...changes }),
    recommendations: [{ ...UPPER_BOUND, variant: "heat" }],
  };
}
