import { useState } from "preact/hooks";
import { Legend, type Swatch } from "../../components/Legend";
import { Switch } from "../../components/Switch";
import { counted, formatSerialFraction, formatShare } from "../../format";
import { ascending } from "../../lists";
import type { Campaign } from "../../report";
import type { ScalingStudy } from "../../scaling";
import { cpusOf, EFFICIENT, lawOf, ratedPoints } from "../../studies";
import { CurvePlot } from "./CurvePlot";
import { placementsOf, seriesOf, viewsOf, type Series, type View } from "./lines";
import { EFFICIENT_PEN, FIT_PEN, IDEAL_PEN, penOf, PenSample, type Pen } from "./pens";
import { tipOf } from "./pointTexts";
import { efficiencyOf, medianOf, scaled, speedupOf, wantsLog } from "./quantities";

export interface PlotProps {
  campaign: Campaign;
  /** Those of the study that have curves, the chosen one among them. */
  variants: ScalingStudy[];
  chosen: ScalingStudy;
}

const entry = (pen: Pen, text: string | false): [Swatch, string | false] => [
  <PenSample pen={pen} />,
  text,
];

/** Where placement is all that tells lines apart, it gets the colours too. */
function lookOf({ label, pen, placement }: Series) {
  return penOf(label || placement !== "spread" ? pen : pen + 1, placement);
}

function measuredEntries(view: View) {
  const drawn = view.families.filter(({ points }) => points.length > 0);
  if (drawn.every(({ label }) => !label)) {
    return seriesOf(view).map((one) => entry(lookOf(one), one.placement || "Measured"));
  }
  return [
    ...drawn.map(({ pen, label }) => entry(penOf(pen), label)),
    ...placementsOf(view).map((placement) => entry(penOf(undefined, placement), placement)),
  ];
}

function guideEntries({ variants, chosen }: PlotProps) {
  const serial = chosen.serial_fraction;
  const whose = variants.length > 1 ? ` for ${chosen.variant}` : "";
  const fit = `${lawOf(chosen)}${whose}, ${formatSerialFraction(serial)} serial`;
  return [
    entry(IDEAL_PEN, "Ideal"),
    entry(EFFICIENT_PEN, `${formatShare(EFFICIENT)} efficient`),
    entry(FIT_PEN, serial !== undefined && fit),
  ];
}

function Lead({ variants, chosen }: PlotProps) {
  const odd = variants.filter(({ reference }) => reference !== chosen.reference);
  const undrawn = chosen.points.length - ratedPoints(chosen).length;
  return (
    <p class="lead">
      Against <strong>{chosen.reference}</strong>
      {odd.map(({ variant, reference }) => `; for ${variant}, against ${reference}`)}. Efficiency is
      the part of the ideal speed-up that is reached. Upright bars are 95% intervals, which may be
      smaller than their dots.
      {chosen.mode === "weak" && " Larger points do more work, and the speed-up counts that."}
      {variants.length > 1 &&
        " Each variant is compared with itself, so only the last plot shows which is faster."}
      {undrawn > 0 &&
        ` ${counted(undrawn, "point without a speed-up is", "points without a speed-up are")} only in the table.`}
    </p>
  );
}

export function Curves(props: PlotProps) {
  const { campaign, variants, chosen } = props;
  const [label, choose] = useState<string>();
  const views = viewsOf(variants, chosen);
  const view = views.find((one) => one.label === label) ?? views[0];
  if (!view) return null;

  const points = variants.flatMap(ratedPoints);
  const counts = ascending(points.map(cpusOf));
  const log = wantsLog(counts);
  const cpus = {
    label: scaled(chosen.mpi ? "CPUs (ranks × threads)" : "Threads", log),
    counts,
    log,
  };
  const series = seriesOf(view).map((one) => ({ ...one, look: lookOf(one) }));
  const quantities = [
    speedupOf(variants, chosen, counts),
    efficiencyOf(chosen),
    ...(variants.length > 1 ? [medianOf(campaign, points)] : []),
  ];
  return (
    <>
      <Lead {...props} />
      {views.length > 1 && (
        <Switch
          label="Layouts"
          options={views}
          chosen={view}
          choose={(one) => choose(one.label)}
          textOf={(one) => one.label}
        />
      )}
      <div class="panel chart">
        <Legend entries={measuredEntries(view)} />
        <Legend entries={guideEntries(props)} />
        <div class="scaling-plots">
          {quantities.map((quantity) => (
            <CurvePlot
              {...{ quantity, series, cpus }}
              tipOf={(point, { study }) => tipOf(campaign, study.variant, point)}
            />
          ))}
        </div>
      </div>
    </>
  );
}
