import { dot, rect, ruleX, ruleY } from "@observablehq/plot";
import { reachOf } from "../axis";
import { Legend } from "../components/Legend";
import { RowPlot } from "../components/RowPlot";
import { useFirstRows } from "../components/useFirstRows";
import {
  ABSENT,
  counted,
  formatInterval,
  formatShare,
  formatSpeedup,
  formatSpeedupTick,
} from "../format";
import { speedupText, type Entrant, type Evidence } from "../ranking";
import type { Campaign } from "../report";
import { shortenSearched } from "../search";

export const DOT_STYLES = {
  confirmed: { r: 5, fill: "var(--confirmed)" },
  race: { r: 4, fill: "var(--panel)", stroke: "var(--race)" },
  baseline: { r: 4.5, fill: "var(--ink)", symbol: "square" },
};
export const INTERVAL_STYLES = {
  confirmed: { stroke: "var(--confirmed)", strokeWidth: 4 },
  race: { stroke: "var(--race)", strokeWidth: 1.5, strokeDasharray: "4 3" },
};

function tooltip({ variant, speedup, evidence }: Entrant): string {
  if (evidence === "baseline") return `${variant.name}\nthe baseline`;
  const interval = formatInterval(speedup);
  return [
    variant.name,
    `${formatSpeedup(speedup?.value)} (${interval === ABSENT ? "no interval" : interval})`,
    `${evidence}, ${counted(variant.pairs, "pair")}`,
  ].join("\n");
}

interface Props {
  campaign: Campaign;
  entrants: Entrant[];
  searched: boolean;
}

export function SpeedupPlot({ campaign, entrants, searched }: Props) {
  const { shown, control } = useFirstRows(
    entrants.filter((entrant) => entrant.speedup),
    { isPinned: (entrant) => entrant.pinned },
  );
  const points = shown.map((entrant, y) => ({ ...entrant.speedup, y, entrant }));
  const from = (evidence: Evidence) => points.filter((p) => p.entrant.evidence === evidence);
  const band = { x1: 1 / (1 + campaign.margin), x2: 1 + campaign.margin };
  const interval = { y: "y", x1: "low", x2: "high" };
  const marks = [
    rect([band], { x1: "x1", x2: "x2", fill: "var(--band)", className: "margin" }),
    ruleX([1], { stroke: "var(--muted)" }),
    ruleY(from("race"), { ...interval, ...INTERVAL_STYLES.race, className: "race-interval" }),
    ruleY(from("confirmed"), {
      ...interval,
      ...INTERVAL_STYLES.confirmed,
      className: "confirmed-interval",
    }),
    ...(["race", "baseline", "confirmed"] as const).map((evidence) =>
      dot(from(evidence), {
        ...DOT_STYLES[evidence],
        x: "value",
        y: "y",
        title: (point: { entrant: Entrant }) => tooltip(point.entrant),
        className: `${evidence}-dots`,
      }),
    ),
  ];
  const values = points.flatMap(reachOf);
  return (
    <>
      <p class="lead">
        Each variant against <code>{campaign.baseline}</code>, with a 95% interval where there are
        enough pairs of runs. Race figures (≈) come from the runs that chose the ranking, and may
        flatter. The verdict rests on the confirmation alone.
      </p>
      <div class="panel chart">
        <Legend
          entries={[
            ["confirmed", from("confirmed").length > 0 && "Confirmed by fresh runs"],
            ["race", from("race").length > 0 && "From the race"],
            ["baseline", "Baseline"],
            ["band", `Within the ${formatShare(campaign.margin)} margin`],
          ]}
        />
        <RowPlot
          description="Speed-up of each variant over the baseline"
          rows={shown.map((entrant) => ({
            label: entrant.variant.name,
            figure: speedupText(entrant),
            strong: entrant.evidence !== "race",
          }))}
          axis={{
            label: "Speed-up (log scale), higher is better",
            values: [band.x1, band.x2, ...values],
            log: true,
            format: formatSpeedupTick,
          }}
          marks={marks}
          fit={searched ? shortenSearched : undefined}
        />
      </div>
      {control}
    </>
  );
}
