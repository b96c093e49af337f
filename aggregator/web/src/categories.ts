// Names, orders and colours the categories of a report's profiles.
import { distinct } from "./lists";
import { figureOf, type Figures, type Profile } from "./profile";

export interface Category {
  key: string;
  meaning: string;
  colour: string;
}

/** profiles.css has a colour for each. */
const FIXED = new Map([
  ["binary", "The program itself"],
  ["math", "Mathematical libraries"],
  ["string", "String functions"],
  ["memory", "Allocating, copying and filling memory"],
  ["io", "Input and output"],
  ["system", "The kernel and the system's libraries"],
  ["mpi", "The MPI runtime"],
  ["omp", "The OpenMP runtime"],
  ["tbb", "The TBB runtime"],
  ["pthread", "POSIX threads and their locks"],
  ["others", "All that fits no other category"],
]);
const LIBRARY_COLOURS = 5;

/** The keys in any of the maps, that with the largest share first. */
export function keysByShare(maps: Figures[]): string[] {
  const largest = new Map<string, number>();
  for (const [key, share] of maps.flatMap((map) => Object.entries(map))) {
    largest.set(key, Math.max(share, largest.get(key) ?? 0));
  }
  return [...largest].sort(([, a], [, b]) => b - a).map(([key]) => key);
}

/**
 * In stacking order: the user's code first, and the runtimes late. Libraries that only `later`
 * profiles have take no colour from the others.
 */
export function categoriesOf(profiles: Profile[], later: Profile[] = []): Category[] {
  const keysOf = (some: Profile[]) => keysByShare(some.map((profile) => profile.categories));
  const fixed = [...FIXED].map(([key, meaning]) => ({
    key,
    meaning,
    colour: `var(--category-${key})`,
  }));
  const libraries = distinct([...keysOf(profiles), ...keysOf(later)])
    .filter((key) => !FIXED.has(key))
    .map((key, index) => ({
      key,
      meaning: "A library built with the program",
      colour: `var(--library-${index % LIBRARY_COLOURS})`,
    }));
  return [...fixed.slice(0, 1), ...libraries, ...fixed.slice(1)];
}

export function colourOf(categories: Category[], key: string): string {
  return categories.find((category) => category.key === key)?.colour ?? "var(--category-others)";
}

/** A map leaves out the categories of 0. Only an empty one was not measured. */
export function shareOf(shares: Figures, key: string): number | undefined {
  return figureOf(shares, key) ?? (Object.keys(shares).length > 0 ? 0 : undefined);
}

export function presentIn(categories: Category[], maps: Figures[]): Category[] {
  return categories.filter(({ key }) => maps.some((shares) => figureOf(shares, key)));
}
