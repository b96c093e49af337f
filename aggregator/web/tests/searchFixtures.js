// Invented reports of the `deep` preset, in the form of report.json.
import { HOSTILE, hostile, ranked, report, undecided, variant } from "./fixtures.js";

export const WINNER = "gcc_mix_3fa2c1d0";
export const PLAIN_COMMAND = `make -j8 CC=gcc CFLAGS='-O3 -march=native -funroll-loops -flto' && echo "$HOME"`;

const LEADER = "gcc_O3_native_unroll_lto_pgo";
const LEADER_FLAGS = "-O3 -march=native -funroll-loops -flto";
const FILE_RULES = "src/a.c: clang -O2; src/solver/kernels/stencil_27_point.c: -O3 -ffast-math";
const WINNER_FLAGS = `${LEADER_FLAGS} -finline-limit=1000; PGO; ${FILE_RULES}`;
const FURTHER = {
  inline: "-finline-limit=1000",
  alignloops: "-falign-loops=64",
  width512: "-mprefer-vector-width=512",
  prefetch: "-fprefetch-loop-arrays",
  ipapta: "-fipa-pta",
  noplt: "-fno-plt",
  nointerposition: "-fno-semantic-interposition",
};

function fixedSets() {
  const levels = ["O2", "O3"].flatMap((level) => [
    [level, `-${level}`],
    [`${level}_native`, `-${level} -march=native`],
    [`${level}_native_unroll`, `-${level} -march=native -funroll-loops`],
  ]);
  return ["clang", "gcc"].flatMap((compiler, c) =>
    levels.map(([name, flags], i) => ranked(`${compiler}_${name}`, flags, 1 + i / 25 + c / 50, 3)),
  );
}

function furtherFlags() {
  const singles = Object.entries(FURTHER);
  const pairs = singles.flatMap(([a, first], i) =>
    singles.slice(i + 1).map(([b, second]) => [`${a}_${b}`, `${first} ${second}`]),
  );
  return [...singles, ...pairs].map(([name, flags], i) =>
    ranked(`${LEADER}_${name}`, `${LEADER_FLAGS} ${flags}; PGO`, 1.41 - i / 300, 6),
  );
}

function worth(setting, suffix, [value, low, high], rest) {
  const speedup = value && { value, low, high };
  return { setting, without: `${WINNER}_no_${suffix}`, speedup, pairs: value ? 12 : 0, ...rest };
}

const WORTHS = [
  worth("-march=native", "native", [1.18, 1.16, 1.2]),
  worth("PGO", "pgo", [1.11, 1.085, 1.135]),
  worth("-O3 -ffast-math", "stencil", [1.06, 1.04, 1.08], {
    file: "src/solver/kernels/stencil_27_point.c",
  }),
  worth("clang -O2", "a", [1.03], { file: "src/a.c", pairs: 3 }),
  worth("-funroll-loops", "unroll", [1.008, 0.99, 1.026]),
  worth("-finline-limit=1000", "inline", [0.98, 0.97, 0.99]),
  worth("-flto", "lto", [], {
    problem: "without it the program fails its checks: `energy` is 1.0412, not 1.0409",
  }),
  { setting: "-O3 over -O2", problem: "the budget left no time to measure it" },
];

/** `search` replaces fields of the search. */
export function deep(search) {
  const winner = ranked(WINNER, WINNER_FLAGS, 1.52, 18, 12);
  const sets = fixedSets();
  const leaders = [
    ranked(LEADER, `${LEADER_FLAGS}; PGO`, 1.38, 8),
    ranked("clang_O3_native_unroll_lto_pgo", `${LEADER_FLAGS}; PGO`, 1.31, 6),
    variant("clang_O3_native_unroll_lto", LEADER_FLAGS, {
      status: "BUILD_FAILED",
      reason: "the build command exited with 2",
    }),
  ];
  const further = furtherFlags();
  const trims = WORTHS.filter((w) => w.speedup).map(({ without, setting, file, speedup }) => {
    const part = new RegExp(file ? `; ${file}: ${setting}` : `;? ${setting}`);
    return ranked(without, WINNER_FLAGS.replace(part, ""), 1.48 / speedup.value, 12);
  });
  const others = [...sets, ...leaders, ...further, ...trims, ranked("orig", "", 1, 18, 12)];
  others.sort((a, b) => (b.speedup?.value ?? 0) - (a.speedup?.value ?? 0));
  const step = (kind, variants, leader, summary) => ({
    kind,
    variants: variants.map(({ name }) => name),
    leader,
    summary,
  });
  const steps = [
    step("SETS", sets, "gcc_O3_native_unroll", "Of 12 sets, `gcc_O3_native_unroll` leads."),
    step("LEADERS", leaders, LEADER, "PGO with `-flto` gains 13% under gcc."),
    step("FLAGS", further, further[0].name, "Of 7 flags, it kept `-finline-limit=1000`."),
    step("MIX", [winner], WINNER, "`src/a.c` is faster under clang, so the mix takes it."),
    step("TRIM", trims, WINNER, "It dropped no setting."),
  ];
  const summary = `${WINNER} wins: against orig it is 1.52× as fast (95% interval 1.48× to 1.55×), and it passed every check.`;
  return {
    ...report({ kind: "FASTER", best: WINNER, summary }, [winner, ...others]),
    search: { steps, worths: WORTHS, ...search },
  };
}

export function fruitless() {
  const steps = [{ kind: "MIX", summary: "No file is faster in another variant." }];
  return { ...undecided("TIE"), search: { steps } };
}

export function hostileSearch() {
  const text = HOSTILE;
  const named = { setting: text, file: text, without: text };
  return {
    ...hostile(),
    search: {
      steps: [{ summary: `${text} \`<img src=x>\``, variants: [text], leader: text }],
      worths: [
        { ...named, speedup: { value: 1.2, low: 1.1, high: 1.3 }, pairs: 6 },
        { ...named, problem: text },
      ],
      why_not_plain: text,
    },
  };
}
