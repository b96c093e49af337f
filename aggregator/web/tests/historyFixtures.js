// Invented histories, in the form of `qaas history --json`.
import { HOSTILE } from "./fixtures.js";
import { around } from "./nightFixtures.js";

function point(day, outcome, level, rest) {
  const submitted = new Date(Date.UTC(2025, 0, 1 + day, 2)).toISOString().replace(".000", "");
  const paired = ["PASSED", "FASTER", "SLOWER", "UNRESOLVED"].includes(outcome);
  return {
    campaign_id: `heat-${submitted.slice(0, 10).replaceAll("-", "")}`,
    submitted,
    outcome,
    became_reference: ["STARTED", "RESTARTED", "FASTER"].includes(outcome),
    ...(level && {
      level: paired ? around(level) : { value: level },
      seconds: 1.8 * level * (1 + 0.03 * Math.sin(day)),
      build_cpu_seconds: 12 + (day % 3),
      code_bytes: String(204800 + 64 * day),
    }),
    ...(paired && { slowdown: around(level) }),
    ...rest,
  };
}

const FIRST = { compiler: "gcc (GCC) 15.0.0 20250101", source: "3f9a1c2", flags: "-O3" };

function series(variant, points, workload = "") {
  const node = { node_class: "zen4-2x96", cpu_model: "AMD EPYC 9654 96-Core Processor" };
  return { workload, variant, ...node, threshold: 0.02, points };
}

export function firstNight() {
  return { name: "heat", series: [series("orig", [point(0, "STARTED", 1, FIRST)])] };
}

export function eventful(workload) {
  const quiet = [point(0, "STARTED", 1, FIRST), point(1, "SAME_CODE", 1)];
  const points = [
    ...quiet,
    point(2, "PASSED", 1.004, { compiler: "gcc (GCC) 15.0.0 20250103" }),
    point(3, "FASTER", 0.93, { source: "77b01de" }),
    point(4, "BUILD_FAILED", undefined, { compiler: "gcc (GCC) 15.0.0 20250105" }),
    point(5, "NOT_JUDGED"),
    point(6, "PASSED", 0.935, { machine_change: 1.08 }),
    point(7, "RESTARTED", 1, { flags: "" }),
    point(8, "UNRESOLVED", 1.03),
    point(9, "SLOWER", 1.124),
  ];
  return {
    name: "heat",
    series: [series("clang", quiet, workload), series("gcc-O3", points, workload)],
  };
}

/** 100 series of 365 nights, under a compiler that is new every night. */
export function year() {
  const nightOf = (index, day) => {
    if (day === 0) return point(0, "STARTED", 1, FIRST);
    const rest = { compiler: `gcc 15.0.0 r${day}`, ...(day % 30 === 0 && { source: `v${day}` }) };
    if ((day + index) % 97 === 0) return point(day, "RUN_FAILED", undefined, rest);
    const level = (day < 150 ? 1 : 0.94) + 0.006 * Math.sin(day * day + index);
    if (index % 40 === 7 && day > 350) return point(day, "SLOWER", level + 0.1 + index / 1e3, rest);
    return point(day, day === 150 ? "FASTER" : "PASSED", level, rest);
  };
  const pointsOf = (index) => Array.from({ length: 365 }, (_, day) => nightOf(index, day));
  return {
    name: "nightly",
    series: Array.from({ length: 100 }, (_, index) =>
      series(`gcc-v${index}`, pointsOf(index), index < 50 ? "small" : "large"),
    ),
  };
}

export function hostileHistory() {
  const texts = { compiler: HOSTILE, source: HOSTILE, flags: HOSTILE, campaign_id: HOSTILE };
  const points = [point(0, "STARTED", 1, FIRST), point(1, "WRONG_OUTPUT", undefined, texts)];
  return { name: HOSTILE, series: [{ ...series(HOSTILE, points), node_class: HOSTILE }] };
}
