// Sets the variants of `comparison` against one of them, by subtracting and adding alone.
import { figureOf, type ComparisonRow } from "./profile";
import { againstOf, orderedProfiles } from "./profiled";
import type { Report } from "./report";

export interface Comparison {
  rows: ComparisonRow[];
  against: string;
  /** The verdict's first. */
  others: string[];
}

export function comparisonOf(report: Report): Comparison | undefined {
  const rows = report.comparison;
  const against = againstOf(report);
  const others = orderedProfiles(report)
    .map((profile) => profile.variant)
    .filter((name) => name !== against && rows.some((row) => Object.hasOwn(row.seconds, name)));
  return against !== undefined && others.length > 0 ? { rows, against, others } : undefined;
}

/** Below 0 where `variant` takes less time. */
export function differenceOf({ seconds }: ComparisonRow, variant: string, against: string): number {
  return (figureOf(seconds, variant) ?? 0) - (figureOf(seconds, against) ?? 0);
}

export function largestDifferenceOf(row: ComparisonRow, variants: string[], against: string) {
  return variants
    .map((variant) => differenceOf(row, variant, against))
    .reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a), 0);
}

/** The `most` largest differences, from gain to loss, and the sums of the rest and of all. */
export function gainsOf({ rows, against }: Comparison, variant: string, most: number) {
  const all = rows
    .map((row) => ({ row, seconds: differenceOf(row, variant, against) }))
    .filter(({ seconds }) => seconds !== 0)
    .sort((a, b) => Math.abs(b.seconds) - Math.abs(a.seconds));
  const sum = (some: typeof all) => some.reduce((total, { seconds }) => total + seconds, 0);
  const rest = all.slice(most);
  return {
    variant,
    largest: all.slice(0, most).sort((a, b) => a.seconds - b.seconds),
    rest: { count: rest.length, seconds: sum(rest) },
    total: sum(all),
  };
}

export type Gains = ReturnType<typeof gainsOf>;
