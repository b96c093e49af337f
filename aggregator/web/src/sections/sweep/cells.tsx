import { Badge } from "../../components/Badge";
import { OutcomeBadge } from "../../components/OutcomeBadge";
import { StatusBadge } from "../../components/StatusBadge";
import { ABSENT, formatEstimate, formatSeconds, formatSpeedup } from "../../format";
import { isAlarm, wordOf } from "../../outcomes";
import { figureOf } from "../../profile";
import { isUnranked } from "../../ranking";
import type { Mean, Program, SweepCell } from "../../sweep";
import { SLOWDOWN, SPEEDUP, type SweepView } from "./views";

const DEEPEST_TINT_PERCENT = 26;

/** Deepest from twice or half as fast on. */
function tintOf(gain?: number) {
  if (!gain) return undefined;
  const depth = Math.min(1, Math.abs(Math.log2(gain))) * DEEPEST_TINT_PERCENT;
  const colour = gain > 1 ? "var(--good)" : "var(--bad)";
  return { background: `color-mix(in srgb, ${colour} ${depth.toFixed(1)}%, transparent)` };
}

const isJudged = ({ outcome }: SweepCell) => outcome !== "KIND_UNSPECIFIED";

function tipOf(program: Program, variant: string, cell: SweepCell): string {
  const { speedup, seconds, outcome, slowdown } = cell;
  return [
    `${program.name}: ${variant}`,
    cell.status === "SAME_CODE" && "Has another variant's code, and so its figures",
    seconds !== undefined && `Median: ${formatSeconds(seconds)}`,
    speedup && `Speed-up: ${formatEstimate(speedup)}`,
    isJudged(cell) && `Against the reference: ${wordOf(outcome)}`,
    slowdown && `Slowdown: ${formatEstimate(slowdown)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** An alarm shows in every view, since the figure beside it may be that of a wrong answer. */
function badgeOf({ outcome }: SweepCell, view: SweepView) {
  if (view === SLOWDOWN) return <OutcomeBadge outcome={outcome} />;
  // "Slower" would read as a word on the figure above it.
  if (outcome === "SLOWER") return <Badge tone="bad">Regressed</Badge>;
  return isAlarm(outcome) && <OutcomeBadge outcome={outcome} />;
}

function contentOf(cell: SweepCell, view: SweepView, baseline: boolean) {
  const { status, outcome } = cell;
  if (isUnranked(cell) && !isAlarm(outcome)) return <StatusBadge status={status} />;
  if (isUnranked(cell)) return <OutcomeBadge outcome={outcome} />;
  if (view === SLOWDOWN && !isJudged(cell)) return ABSENT;
  return (
    <>
      <div>{view === SPEEDUP && baseline ? "baseline" : view.textOf(cell)}</div>
      {badgeOf(cell, view)}
    </>
  );
}

export function Cell(props: { program: Program; variant: string; view: SweepView }) {
  const { program, variant, view } = props;
  const cell = figureOf(program.cells, variant);
  if (!cell) return <td title={`${program.name} has no result for ${variant}`} />;
  const baseline = variant === program.baseline;
  const role = baseline ? "muted" : variant === program.best ? "best" : undefined;
  return (
    <td
      class={view === SPEEDUP ? role : undefined}
      style={tintOf(view.gainOf?.(cell))}
      title={tipOf(program, variant, cell)}
    >
      {contentOf(cell, view, baseline)}
    </td>
  );
}

export function MeanCell({ mean, view }: { mean: Mean; view: SweepView }) {
  const value = view.meanOf(mean);
  if (value !== undefined) return <td>{formatSpeedup(value)}</td>;
  return (
    <td class="detail">
      not in all programs <div>ranked in {mean.programs}</div>
    </td>
  );
}
