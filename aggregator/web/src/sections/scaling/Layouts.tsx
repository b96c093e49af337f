import { dot, ruleY } from "@observablehq/plot";
import { useState } from "preact/hooks";
import { reachOf } from "../../axis";
import { RowPlot } from "../../components/RowPlot";
import { Switch } from "../../components/Switch";
import { useFirstRows } from "../../components/useFirstRows";
import { counted, dotted, formatLargeSpeedup, formatSpeedupTick } from "../../format";
import { distinct, groupedBy } from "../../lists";
import type { Campaign } from "../../report";
import type { ScalingStudy } from "../../scaling";
import { cpusOf, ratedPoints, type RatedPoint } from "../../studies";
import type { PlotProps } from "./Curves";
import { medianText, tipOf } from "./pointTexts";

const COLOUR = "var(--series-0)";

/** The counts of CPUs at which points crowd the curves. Placement alone gives two clear ones. */
export function contestedCounts(study: ScalingStudy): number[] {
  const counts = groupedBy(ratedPoints(study), cpusOf);
  const crowded = (points: RatedPoint[]) =>
    counts.length === 1 ||
    distinct(points.map((point) => point.ranks)).length > 1 ||
    distinct(points.map((point) => point.placement)).length < points.length;
  return counts.filter(([, points]) => points.length > 1 && crowded(points)).map(([cpus]) => cpus);
}

interface Props {
  campaign: Campaign;
  study: ScalingStudy;
  points: RatedPoint[];
  /** The same for all variants, which gives them one scale. */
  span: number[];
}

function VariantLayouts({ campaign, study, points, span }: Props) {
  const best = Math.max(...points.map((point) => point.speedup.value));
  const isBest = (point: RatedPoint) => point.speedup.value === best;
  const { shown, control } = useFirstRows(points, { isPinned: isBest });
  const dots = shown.map((point, y) => ({
    ...point.speedup,
    y,
    tip: tipOf(campaign, study.variant, point),
  }));
  return (
    <div class="panel chart layouts">
      <p>
        <strong>{study.variant}</strong> <span class="muted">against {study.reference}</span>
      </p>
      <RowPlot
        description={`Speed-up of each layout of ${study.variant}`}
        rows={shown.map((point) => ({
          label: point.name,
          figure: dotted([medianText(campaign, point), formatLargeSpeedup(point.speedup.value)]),
          strong: isBest(point),
        }))}
        axis={{
          label: "Speed-up, higher is better",
          values: span,
          log: false,
          format: formatSpeedupTick,
        }}
        marks={[
          ruleY(dots, { y: "y", x1: "low", x2: "high", stroke: COLOUR, strokeWidth: 2 }),
          dot(dots, { x: "value", y: "y", r: 4.5, fill: COLOUR, title: "tip", className: "dots" }),
        ]}
      />
      {control}
    </div>
  );
}

/** The ways to use one number of CPUs, side by side. */
export function Layouts({ campaign, variants, chosen }: PlotProps) {
  const [wanted, choose] = useState<number>();
  const counts = contestedCounts(chosen);
  const count = counts.find((cpus) => cpus === wanted) ?? Math.max(...counts);
  const plots = variants
    .map((study) => ({ study, points: ratedPoints(study).filter((p) => cpusOf(p) === count) }))
    .filter(({ points }) => points.length > 0);
  const span = plots.flatMap(({ points }) => points).flatMap(({ speedup }) => reachOf(speedup));
  return (
    <>
      <p class="lead">
        The ways to use {counted(count, "CPU")}, with 95% intervals where there are enough rounds.
      </p>
      {counts.length > 1 && (
        <Switch
          label="Number of CPUs"
          options={counts}
          chosen={count}
          choose={choose}
          textOf={(cpus) => counted(cpus, "CPU")}
        />
      )}
      {plots.map((one) => (
        <VariantLayouts campaign={campaign} span={span} {...one} />
      ))}
    </>
  );
}
