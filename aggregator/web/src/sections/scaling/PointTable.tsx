import { Badge } from "../../components/Badge";
import { numberColumn } from "../../components/columns";
import { Sentence } from "../../components/Sentence";
import { SortableTable, type Column } from "../../components/SortableTable";
import { StatusBadge } from "../../components/StatusBadge";
import * as format from "../../format";
import type { Campaign, MetricInfo } from "../../report";
import type { ScalingPoint, ScalingStudy } from "../../scaling";
import { formatVars } from "../../shell";
import { cpusOf, EFFICIENT, hasCurves } from "../../studies";
import { pointColumn, pointRows, type PointChoice } from "./pointColumn";
import { efficiencyRange, speedupRange } from "./pointTexts";

function Remarks({ study, point }: { study: ScalingStudy; point: ScalingPoint }) {
  const { name, status, reason, either_placement } = point;
  const is = (chosen: string) => hasCurves(study) && name === chosen;
  const badges = [
    status !== "OK" && <StatusBadge status={status} />,
    name === study.reference && <Badge tone="plain">reference</Badge>,
    is(study.fastest) && <Badge tone="good">fastest</Badge>,
    is(study.largest_efficient) && (
      <Badge tone="info">largest at {format.formatShare(EFFICIENT)}</Badge>
    ),
  ];
  return (
    <>
      {badges.map((badge) => badge && [badge, " "])}
      {either_placement && <span class="detail">either placement</span>}
      {reason && (
        <div class="detail">
          <Sentence text={reason} />
        </div>
      )}
    </>
  );
}

function expansion({ vars, runs, log_tail }: ScalingPoint) {
  const variables = formatVars(vars);
  const times = runs.map((run) => format.formatSeconds(run.seconds)).join(", ");
  const parts = [
    variables && (
      <p class="detail">
        Variables: <code>{variables}</code>
      </p>
    ),
    times && <p class="detail">Each run: {times}</p>,
    log_tail && [<p class="detail">End of the log:</p>, <pre>{log_tail}</pre>],
  ];
  return parts.some(Boolean) && parts;
}

function figureColumn(
  heading: string,
  value: (point: ScalingPoint) => number | undefined,
  formatter: (value?: number) => string,
  largestFirst = true,
): Column<ScalingPoint> {
  return { ...numberColumn(heading, value, formatter), largestFirst };
}

function metricColumn(metric: MetricInfo): Column<ScalingPoint> {
  const label = format.metricLabel(metric);
  const column = figureColumn(label, (p) => p.metric, format.formatNumber, metric.higher_is_better);
  return { ...column, class: "number wraps" };
}

function rangeColumn(rangeOf: (point: ScalingPoint) => string | undefined): Column<ScalingPoint> {
  return {
    heading: "95% interval",
    class: "number muted",
    cell: (point) => rangeOf(point) ?? format.ABSENT,
  };
}

const hasFloor = ({ points }: ScalingStudy) =>
  points.some((point) => point.mpi_floor_seconds !== undefined);

function columnsOf({ metrics }: Campaign, choice: PointChoice): Column<ScalingPoint>[] {
  const { study } = choice;
  const speedups = [
    figureColumn("Speed-up", (p) => p.speedup?.value, format.formatLargeSpeedup),
    rangeColumn(speedupRange),
    figureColumn("Efficiency", (p) => p.efficiency, format.formatPercent),
    rangeColumn(efficiencyRange),
    figureColumn("Rounds", (p) => p.pairs || undefined, format.formatCount),
  ];
  return [
    { ...pointColumn(choice, (point) => <Remarks study={study} point={point} />), class: "name" },
    figureColumn("CPUs", cpusOf, format.formatCount),
    figureColumn("Time", (p) => p.seconds, format.formatSeconds, false),
    ...(hasFloor(study)
      ? [figureColumn("MPI floor", (p) => p.mpi_floor_seconds, format.formatSeconds)]
      : []),
    ...metrics.slice(0, 1).map(metricColumn),
    ...(hasCurves(study) ? speedups : []),
  ];
}

export function PointTable({ campaign, choice }: { campaign: Campaign; choice: PointChoice }) {
  const { study } = choice;
  const { rowClass, isPinned } = pointRows(choice);
  return (
    <>
      <p class="lead">
        Times are medians.
        {hasCurves(study) &&
          ` Speed-ups are by ${campaign.metrics[0]?.name ?? "wall time"}, from runs of the same round, so they need not equal ratios of medians.`}
        {hasFloor(study) &&
          " The MPI floor is the time of as many ranks that only start and end MPI. It is part of the point's time."}{" "}
        Expand a row for its runs or its log, or follow its link for the point's detail.
      </p>
      <SortableTable
        label="Points"
        columns={columnsOf(campaign, choice)}
        rows={study.points}
        rowClass={rowClass}
        isPinned={(point) => isPinned(point) || !["OK", "SKIPPED"].includes(point.status)}
        expansion={expansion}
      />
    </>
  );
}
