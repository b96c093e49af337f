// Picks and orders a report's profiles. Computes no figure.
import { distinct } from "./lists";
import type { Explanation, Profile } from "./profile";
import type { Report } from "./report";

/** The profile that `qaas profile` made, if this is its report. */
export function loneProfileOf(report: Report): Profile | undefined {
  const { verdict, problem, variants, profiles } = report;
  return verdict || problem || variants.length > 0 ? undefined : profiles[0];
}

export function findProfile(profiles: Profile[], variant: string): Profile | undefined {
  return profiles.find((profile) => profile.variant === variant);
}

export function kindOf(report: Report): string {
  if (report.sweep) return "qaas sweep";
  if (report.blame) return "qaas blame";
  return loneProfileOf(report) ? "qaas profile" : "qaas report";
}

/** The variant that the others are compared with. */
export function againstOf({ explanations, profiles }: Report): string | undefined {
  return explanations[0]?.against ?? profiles.find((profile) => !profile.partial)?.variant;
}

function withFirst<Item extends { variant: string }>(items: Item[], names: (string | undefined)[]) {
  const first = names.flatMap((name) => items.filter((item) => item.variant === name));
  return distinct([...first, ...items]);
}

export function orderedProfiles(report: Report): Profile[] {
  const { profiles, verdict } = report;
  return withFirst(profiles, [againstOf(report), verdict?.best, verdict?.challenger]);
}

export function orderedExplanations({ explanations, verdict }: Report): Explanation[] {
  return withFirst(explanations, [verdict?.best, verdict?.challenger]);
}

export function isEmpty({ categories }: Profile): boolean {
  return Object.keys(categories).length === 0;
}

/** One word for a profile that does not cover a whole run. */
export function flawOf(profile: Profile): string | undefined {
  if (profile.partial) return "partial";
  return isEmpty(profile) ? "empty" : undefined;
}
