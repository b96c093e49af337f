import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { Badge } from "../components/Badge";
import { Flags } from "../components/Flags";
import { OutcomeBadge } from "../components/OutcomeBadge";
import * as format from "../format";
import { LinksContext } from "../links";
import type { Ingredient, SeriesNight } from "./nights";

/** The same rows for every night, so that the page keeps still under a moving pointer. */
export function NightDetail({ night, program }: { night: SeriesNight; program: string }) {
  const { toCampaign } = useContext(LinksContext);
  const { level, slowdown, metric, machine_change } = night;
  const ingredient = (key: Ingredient, shown: ComponentChildren) => (
    <>
      {shown || format.ABSENT} {night.changed.includes(key) && <Badge tone="plain">changed</Badge>}
    </>
  );
  const facts: [string, ComponentChildren][] = [
    ["Level", format.formatEstimate(level)],
    ["Slowdown", format.formatEstimate(slowdown)],
    [
      "Median",
      format.dotted([
        format.formatSeconds(night.seconds),
        metric !== undefined && `metric ${format.formatNumber(metric)}`,
      ]),
    ],
    [
      "Build",
      format.dotted([
        night.build_cpu_seconds ? `${format.formatDuration(night.build_cpu_seconds)} of CPU` : "",
        night.code_bytes && `${format.formatBytes(night.code_bytes)} of code`,
      ]),
    ],
    ["Campaign", toCampaign(night.campaign_id, program)],
    ["Compiler", ingredient("compiler", night.compiler)],
    ["Source", ingredient("source", night.source && <code>{night.source}</code>)],
    [
      "Flags",
      ingredient("flags", night.flags ? <Flags line={night.flags} /> : "The project's own"),
    ],
  ];
  return (
    <div class="night-detail">
      <p>
        <strong>{format.formatTime(night.submitted)}</strong>{" "}
        <OutcomeBadge outcome={night.outcome} />{" "}
        {night.became_reference && <Badge tone="info">became the reference</Badge>}{" "}
        {machine_change !== undefined && (
          <Badge tone="warn">machine changed: {format.formatSpeedup(machine_change)}</Badge>
        )}
      </p>
      <dl>
        {facts.map(([label, value]) => (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
