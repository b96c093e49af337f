import { dot, ruleX, ruleY } from "@observablehq/plot";
import { reachOf } from "../../axis";
import { Legend } from "../../components/Legend";
import { RowPlot } from "../../components/RowPlot";
import { counted, formatEstimate, formatSpeedup, formatSpeedupTick } from "../../format";
import { effectOf, type Worth } from "../../search";
import { DOT_STYLES, INTERVAL_STYLES } from "../SpeedupPlot";

function pointsOf(worths: Worth[]) {
  return worths
    .flatMap(({ setting, file, speedup, pairs }) => {
      if (!speedup) return [];
      // With its folders, a path would lose the file's name to the cut in the middle.
      const label = file ? `${file.split("/").at(-1)}: ${setting}` : setting;
      const title = [setting, file, formatEstimate(speedup), counted(pairs, "pair")]
        .filter(Boolean)
        .join("\n");
      return { ...speedup, label, title, proven: effectOf(speedup) !== "unproven" };
    })
    .map((point, y) => ({ ...point, y }));
}

export function WorthPlot({ worths }: { worths: Worth[] }) {
  const points = pointsOf(worths);
  if (points.length === 0) return null;
  const proven = points.filter((point) => point.proven);
  const unproven = points.filter((point) => !point.proven);
  const interval = { y: "y", x1: "low", x2: "high" };
  const place = { x: "value", y: "y", title: "title" };
  const marks = [
    ruleX([1], { stroke: "var(--muted)", className: "no-effect" }),
    ruleY(unproven, { ...interval, ...INTERVAL_STYLES.race, className: "unproven-interval" }),
    ruleY(proven, { ...interval, ...INTERVAL_STYLES.confirmed, className: "proven-interval" }),
    dot(unproven, { ...place, ...DOT_STYLES.race, className: "unproven-dots" }),
    dot(proven, { ...place, ...DOT_STYLES.confirmed, className: "proven-dots" }),
  ];
  const values = points.flatMap(reachOf);
  return (
    <div class="panel chart">
      <Legend
        entries={[
          ["confirmed", proven.length > 0 && "Shown to matter"],
          ["race", unproven.length > 0 && "Not shown to matter"],
        ]}
      />
      <RowPlot
        description="Speed-up of the winner over itself without each setting"
        rows={points.map((point) => ({
          label: point.label,
          figure: formatSpeedup(point.value),
          strong: point.proven,
        }))}
        axis={{
          label: "Speed-up from the setting (log scale)",
          values: [1, ...values],
          log: true,
          format: formatSpeedupTick,
        }}
        marks={marks}
      />
    </div>
  );
}
