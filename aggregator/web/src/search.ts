// proto/search.proto, as report.json has it.
import { shorten } from "./format";
import type { Estimate } from "./report";

export interface SearchStep {
  kind: "KIND_UNSPECIFIED" | "SETS" | "LEADERS" | "FLAGS" | "MIX" | "TRIM";
  summary: string;
  variants: string[];
  leader: string;
}

export interface Worth {
  setting: string;
  /** Empty for a setting of the whole program. */
  file: string;
  without: string;
  /** Absent where `problem` says why. */
  speedup?: Estimate;
  pairs: number;
  problem: string;
}

export interface Search {
  steps: SearchStep[];
  worths: Worth[];
  plain_command: string;
  why_not_plain: string;
}

type Effect = "helps" | "hurts" | "unproven";

/** Only an interval that leaves out 1 shows an effect. */
export function effectOf({ low, high }: Estimate): Effect {
  if (low === undefined || high === undefined) return "unproven";
  if (low > 1) return "helps";
  return high < 1 ? "hurts" : "unproven";
}

/** A search's names share a long start, so more of their ends is kept. */
export function shortenSearched(name: string, most: number): string {
  return shorten(name, most, Math.floor(most / 4));
}
