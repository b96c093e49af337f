import { domainOf } from "../axis";
import { isAlarm, startsAnew } from "../outcomes";
import type { HistorySeries } from "./history";

const WIDTH = 140;
const HEIGHT = 22;
const ALARM_HEIGHT = 4;

/** A series' level, over a tick for each alarm. Plot would be too slow for one in every row. */
export function Sparkline({ series: { points, threshold } }: { series: HistorySeries }) {
  const levels = points.flatMap(({ level }) => level?.value ?? []);
  const [low, high] = domainOf([...levels, 1 - 2 * threshold, 1 + 2 * threshold], false);
  const x = (index: number) => (((index + 0.5) / points.length) * WIDTH).toFixed(1);
  let line = "";
  let alarms = "";
  let joined = false;
  for (const [index, { level, outcome }] of points.entries()) {
    if (isAlarm(outcome)) alarms += `M${x(index)},${HEIGHT + 2}v${ALARM_HEIGHT}`;
    if (startsAnew(outcome) || !level) joined = false;
    if (!level) continue;
    const place = `${x(index)},${(((high - level.value) / (high - low)) * HEIGHT).toFixed(1)}`;
    // A short dash, or a lone night would not show.
    line += joined ? `L${place}` : `M${place}m-2,0h4m-2,0`;
    joined = true;
  }
  return (
    <svg class="sparkline" width={WIDTH} height={HEIGHT + 2 + ALARM_HEIGHT} aria-hidden="true">
      <path d={line} stroke="var(--confirmed)" stroke-linecap="round" stroke-linejoin="round" />
      <path d={alarms} stroke="var(--bad)" />
    </svg>
  );
}
