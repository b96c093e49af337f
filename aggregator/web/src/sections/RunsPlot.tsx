import { dot, ruleX } from "@observablehq/plot";
import { Legend } from "../components/Legend";
import { RowPlot } from "../components/RowPlot";
import { useFirstRows } from "../components/useFirstRows";
import { direction, formatRanked, formatShare, formatTick, metricLabel } from "../format";
import type { Entrant } from "../ranking";
import type { Campaign, Run } from "../report";
import { shortenSearched } from "../search";

const STYLES = {
  race: { r: 3, fill: "transparent", stroke: "var(--race)", strokeWidth: 1.25 },
  confirmed: { r: 3.25, fill: "var(--confirmed)", fillOpacity: 0.75 },
  paired: { r: 3, fill: "transparent", stroke: "var(--good)", strokeWidth: 1.25, symbol: "square" },
  "warm-up": { r: 3.5, stroke: "var(--warn)", symbol: "times" },
};
type Kind = keyof typeof STYLES;

function kindOf(run: Run): Kind {
  if (run.warm_up) return "warm-up";
  if (run.phase === "SCREEN" || run.phase === "TRIAL") return "paired";
  return run.phase === "CONFIRMATION" ? "confirmed" : "race";
}

function pointsOf(campaign: Campaign, { variant }: Entrant, row: number) {
  return variant.runs.flatMap((run, index) => {
    const x = campaign.metrics.length > 0 ? run.metric : run.seconds;
    if (x === undefined) return [];
    // Steps of the golden ratio keep equal runs apart.
    const y = row + (((index * 0.618 + 0.5) % 1) - 0.5) * 0.36;
    const where = [`round ${run.round}`, run.node, run.cpus && `CPUs ${run.cpus}`].filter(Boolean);
    const title = `${variant.name}\n${formatRanked(campaign, x)}\n${where.join(", ")}`;
    return { x, y, title, kind: kindOf(run) };
  });
}

interface Props {
  campaign: Campaign;
  entrants: Entrant[];
  /** Then there was no race, and no reference. */
  forBlame?: boolean;
  searched: boolean;
}

export function RunsPlot({ campaign, entrants, forBlame, searched }: Props) {
  const { shown, control } = useFirstRows(entrants, { isPinned: (entrant) => entrant.pinned });
  const points = shown.flatMap((entrant, row) => pointsOf(campaign, entrant, row));
  const values = points.map((point) => point.x).sort((a, b) => a - b);
  const [lowest, highest] = [values[0], values.at(-1)];
  if (lowest === undefined || highest === undefined)
    return <p class="lead">No run has a figure.</p>;

  const ofKind = (kind: Kind) => points.filter((point) => point.kind === kind);
  const [metric] = campaign.metrics;
  const log = highest > 4 * lowest;
  const inMilliseconds = !metric && highest < 1;
  const quantity = metric ? metricLabel(metric) : `Wall time (${inMilliseconds ? "ms" : "s"})`;
  const marks = [
    ...(["race", "paired", "warm-up", "confirmed"] as const).map((kind) =>
      dot(ofKind(kind), {
        ...STYLES[kind],
        x: "x",
        y: "y",
        title: "title",
        className: `${kind}-dots`,
      }),
    ),
    ruleX(shown, {
      x: "median",
      y1: (_, row) => row - 0.24,
      y2: (_, row) => row + 0.24,
      stroke: "var(--ink)",
      strokeWidth: 1.5,
      pointerEvents: "none",
    }),
  ];
  return (
    <>
      <p class="lead">
        One dot for each run.
        {!forBlame && " Variants that fell clearly behind left the race early."}
        {campaign.noise !== undefined && ` One run varies by about ${formatShare(campaign.noise)}.`}
      </p>
      <div class="panel chart">
        <Legend
          entries={[
            ["confirmed", ofKind("confirmed").length > 0 && "Confirmation"],
            ["race", ofKind("race").length > 0 && "Race"],
            [
              "paired",
              ofKind("paired").length > 0 &&
                (forBlame ? "Paired run" : "Paired with its reference"),
            ],
            ["warm-up", ofKind("warm-up").length > 0 && "Warm-up, for lack of another run"],
            ["median", "Median"],
          ]}
        />
        <RowPlot
          description="Each run of each variant"
          rows={shown.map((entrant) => ({
            label: entrant.variant.name,
            figure: formatRanked(campaign, entrant.median),
            strong: entrant.evidence === "confirmed" || entrant.evidence === "baseline",
          }))}
          axis={{
            label: `${quantity}${log ? ", log scale" : ""}, ${direction(metric)}`,
            values,
            log,
            format: (tick) => formatTick(inMilliseconds ? tick * 1000 : tick),
          }}
          marks={marks}
          fit={searched ? shortenSearched : undefined}
        />
      </div>
      {control}
    </>
  );
}
