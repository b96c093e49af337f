// Picks and labels a report's variants. Computes no figure.
import { formatSpeedup } from "./format";
import type { Estimate, Report, Status, Variant } from "./report";

export type Evidence = "confirmed" | "race" | "baseline";

export interface Entrant {
  variant: Variant;
  rank: number;
  /** Absent where there is no speed-up. */
  evidence?: Evidence;
  speedup?: Estimate;
  /** The median of what is ranked. */
  median?: number;
  winner: boolean;
  /** The baseline, or named by the verdict: shown however long the list is. */
  pinned: boolean;
  sameCode: string[];
}

function evidenceOf(variant: Variant, baseline: string): Evidence | undefined {
  if (variant.name === baseline) return "baseline";
  if (!variant.speedup) return undefined;
  return variant.evidence === "CONFIRMATION" ? "confirmed" : "race";
}

export function entrantsOf({ campaign, verdict, variants }: Report): Entrant[] {
  const pinned = [campaign.baseline, verdict?.best, verdict?.challenger, verdict?.best_strict];
  const merged = variants.filter((variant) => variant.status === "SAME_CODE");
  return variants
    .filter((variant) => variant.status === "OK")
    .map((variant, index) => ({
      variant,
      rank: index + 1,
      evidence: evidenceOf(variant, campaign.baseline),
      speedup: variant.name === campaign.baseline ? { value: 1 } : variant.speedup,
      median: campaign.metrics.length > 0 ? variant.metric : variant.seconds,
      winner: verdict?.kind === "FASTER" && verdict.best === variant.name,
      pinned: pinned.includes(variant.name),
      sameCode: merged.filter((twin) => twin.same_as === variant.name).map((twin) => twin.name),
    }));
}

/** A race figure is marked wherever it stands. */
export function speedupText({ speedup, evidence }: Entrant): string {
  return `${evidence === "race" ? "≈" : ""}${formatSpeedup(speedup?.value)}`;
}

/** It has no figures: neither its own, nor those of a variant with the same code. */
export function isUnranked({ status }: { status: Status }): boolean {
  return status !== "OK" && status !== "SAME_CODE";
}

export function unrankedOf({ variants }: Report): Variant[] {
  return variants.filter(isUnranked);
}

export function findVariant({ variants }: Report, name?: string): Variant | undefined {
  return variants.find((variant) => variant.name === name);
}
