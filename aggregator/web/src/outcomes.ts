// What a night can say of a series, in words and by urgency.
import type { Tone } from "./components/Badge";
import type { Outcome, Regression } from "./night";
import type { Estimate } from "./report";

/** Worst first. The bad ones are those of `IsAlarm` in proto/outcome.h. */
const MARKS: Record<Outcome, [Tone, string]> = {
  WRONG_OUTPUT: ["bad", "Wrong output"],
  RUN_FAILED: ["bad", "Run failed"],
  BUILD_FAILED: ["bad", "Build failed"],
  TIMED_OUT: ["bad", "Timed out"],
  SKIPPED: ["bad", "Compiler unusable"],
  SLOWER: ["bad", "Slower"],
  UNRESOLVED: ["warn", "Unresolved"],
  NOT_JUDGED: ["plain", "Not judged"],
  RESTARTED: ["info", "Restarted"],
  STARTED: ["info", "Started"],
  FASTER: ["good", "Faster"],
  PASSED: ["plain", "Passed"],
  SAME_CODE: ["plain", "Same code"],
  KIND_UNSPECIFIED: ["plain", "No series"],
};
const ORDER = Object.keys(MARKS);

export const markOfOutcome = (outcome: Outcome) => MARKS[outcome];
export const wordOf = (outcome: Outcome) => MARKS[outcome][1];
export const isAlarm = (outcome: Outcome) => MARKS[outcome][0] === "bad";
export const startsAnew = (outcome: Outcome) => outcome === "STARTED" || outcome === "RESTARTED";

/** Sorts the worst first: by outcome, and then by slowdown. */
export function urgencyOf({ outcome, slowdown }: { outcome: Outcome; slowdown?: Estimate }) {
  return ORDER.indexOf(outcome) + 1 / (1 + (slowdown?.value ?? 1));
}

/** For a card that stands for all of them. Nothing if there is none. */
export function markOfRegressions(regressions: Regression[]): [Tone, string] | undefined {
  if (regressions.some(({ kind }) => isAlarm(kind))) return ["bad", "Regression"];
  return regressions.length > 0 ? MARKS.UNRESOLVED : undefined;
}
