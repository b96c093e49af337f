// A point's figures in words, for tips and tables alike.
import * as format from "../../format";
import type { Campaign } from "../../report";
import type { ScalingPoint } from "../../scaling";

/** The reference point is compared with itself, which leaves an interval of no width. */
const isExact = ({ speedup }: ScalingPoint) => speedup?.low === 1 && speedup.high === 1;

export function speedupRange(point: ScalingPoint): string | undefined {
  const { speedup } = point;
  if (isExact(point)) return undefined;
  return format.formatRange(format.formatLargeSpeedup, speedup?.low, speedup?.high);
}

export function efficiencyRange(point: ScalingPoint): string | undefined {
  if (isExact(point)) return undefined;
  return format.formatRange(format.formatPercent, point.efficiency_low, point.efficiency_high);
}

export function medianText(campaign: Campaign, { metric, seconds }: ScalingPoint): string {
  return format.formatRanked(campaign, campaign.metrics.length > 0 ? metric : seconds);
}

export function tipOf(campaign: Campaign, variant: string, point: ScalingPoint): string {
  const within = (range?: string) => (range ? ` (${range})` : "");
  return [
    variant,
    point.name,
    `Speed-up ${format.formatLargeSpeedup(point.speedup?.value)}${within(speedupRange(point))}`,
    `Efficiency ${format.formatPercent(point.efficiency)}${within(efficiencyRange(point))}`,
    medianText(campaign, point),
  ].join("\n");
}
