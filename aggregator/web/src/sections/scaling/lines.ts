// Which points of a study are joined into which lines.
import { counted } from "../../format";
import { ascending, distinct, groupedBy } from "../../lists";
import type { ScalingStudy } from "../../scaling";
import { cpusOf, ratedPoints, type RatedPoint } from "../../studies";

/** Points that share a colour and a symbol. */
interface Family {
  label: string;
  /** The same in every view, so that colours keep their meaning. */
  pen: number;
  study: ScalingStudy;
  points: RatedPoint[];
}

export interface View {
  label: string;
  families: Family[];
}

export interface Series extends Family {
  /** Empty where the view does not tell placements apart. */
  placement: string;
}

/** Several points can have one count of CPUs, and a line goes through only one of them. */
export function bestAtEachCount(points: RatedPoint[]): RatedPoint[] {
  return groupedBy(points, cpusOf)
    .sort(([a], [b]) => a - b)
    .map(([, peers]) => peers.reduce((a, b) => (b.speedup.value > a.speedup.value ? b : a)));
}

/**
 * A study that has one number of CPUs on different numbers of nodes is cut by those. A grid of ranks
 * and threads is cut the way that gives fewer lines. Any other study is not cut.
 */
function cutsOf(points: RatedPoint[]) {
  const nodesOf = (some: RatedPoint[]) => ascending(some.map((point) => point.nodes));
  if (groupedBy(points, cpusOf).some(([, peers]) => nodesOf(peers).length > 1)) {
    return nodesOf(points).map((count) => ({
      label: counted(count, "node"),
      holds: (point: RatedPoint) => point.nodes === count,
    }));
  }
  const ranks = ascending(points.map((point) => point.ranks));
  const threads = ascending(points.map((point) => point.threads));
  if (ranks.length < 2 || threads.length < 2) return [];
  const byRanks = ranks.length < threads.length;
  return (byRanks ? ranks : threads).map((count) => ({
    label: byRanks ? counted(count, "rank") : `${counted(count, "thread")} per rank`,
    holds: (point: RatedPoint) => (byRanks ? point.ranks : point.threads) === count,
  }));
}

/** The ways to look at a study's variants, the first for a start. */
export function viewsOf(variants: ScalingStudy[], chosen: ScalingStudy): View[] {
  const several = variants.length > 1;
  const ofVariants = (pick: (points: RatedPoint[]) => RatedPoint[]) =>
    variants.map((study, pen) => ({
      label: several ? study.variant : "",
      pen,
      study,
      points: pick(ratedPoints(study)),
    }));
  const cuts = cutsOf(variants.flatMap(ratedPoints));
  if (cuts.length === 0) return [{ label: "", families: ofVariants((points) => points) }];

  const grid = cuts.map(({ label, holds }, pen) => ({
    label,
    pen,
    study: chosen,
    points: ratedPoints(chosen).filter(holds),
  }));
  if (!several) {
    const singles = grid.map((family) => ({ label: family.label, families: [family] }));
    return [{ label: "All layouts", families: grid }, ...singles];
  }
  // The best at one count may be compact and at the next spread, and it is still one line.
  const best = (points: RatedPoint[]) =>
    bestAtEachCount(points).map((point) => ({ ...point, either_placement: true }));
  return [
    { label: "Each variant's best layouts", families: ofVariants(best) },
    { label: "All layouts of this variant", families: grid },
    ...cuts.map(({ label, holds }) => ({
      label,
      families: ofVariants((points) => points.filter(holds)),
    })),
  ];
}

/** None unless they differ. */
export function placementsOf({ families }: View): string[] {
  const own = families.flatMap(({ points }) => points).filter((point) => !point.either_placement);
  const placements = distinct(own.map((point) => point.placement)).sort();
  return placements.length > 1 ? placements : [];
}

export function seriesOf(view: View): Series[] {
  const placements = placementsOf(view);
  const split = (family: Family) =>
    placements.map((placement) => ({
      ...family,
      placement,
      points: family.points.filter((p) => p.either_placement || p.placement === placement),
    }));
  return view.families
    .flatMap((family) => (placements.length > 0 ? split(family) : { ...family, placement: "" }))
    .filter(({ points }) => points.length > 0);
}
