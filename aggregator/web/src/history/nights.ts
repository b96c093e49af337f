// Picks and labels a history's series and nights. Computes no figure.
import { programName } from "../format";
import { startsAnew, urgencyOf } from "../outcomes";
import type { HistorySeries, Point, SeriesHistory } from "./history";

const INGREDIENTS = ["compiler", "source", "flags"] as const;
export type Ingredient = (typeof INGREDIENTS)[number];

export interface ListedSeries extends HistorySeries {
  title: string;
  /** Its name in a sweep. */
  program: string;
  latest: Point;
}

export interface SeriesNight extends Point {
  compiler: string;
  source: string;
  flags: string;
  index: number;
  /** Counts the fresh starts: levels compare only within one stretch. */
  stretch: number;
  changed: Ingredient[];
}

/** Worst first. */
export function listedSeries({ name, series = [] }: SeriesHistory): ListedSeries[] {
  return series
    .flatMap((one) => {
      const latest = one.points.at(-1);
      const title = one.workload ? `${one.workload}: ${one.variant}` : one.variant;
      const program = programName({ name, workload: one.workload ?? "" });
      return latest ? { ...one, title, program, latest } : [];
    })
    .sort((a, b) => urgencyOf(a.latest) - urgencyOf(b.latest));
}

/** Each with all that it was built from. */
export function nightsOf(points: Point[]): SeriesNight[] {
  const current = { compiler: "", source: "", flags: "" };
  let stretch = 0;
  return points.map((point, index) => {
    const given = INGREDIENTS.filter((key) => point[key] !== undefined);
    for (const key of given) current[key] = point[key] ?? "";
    if (startsAnew(point.outcome)) stretch++;
    return { ...point, ...current, index, stretch, changed: index > 0 ? given : [] };
  });
}
