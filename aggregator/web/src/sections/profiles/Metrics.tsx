import { METRIC_GROUPS, type Metric } from "../../metrics";
import type { Profile } from "../../profile";
import { SideBySide } from "./SideBySide";

const ALL_METRICS = METRIC_GROUPS.flatMap((group) => group.metrics);

function isMeasured(metric: Metric, profiles: Profile[]): boolean {
  return profiles.some(({ metrics = {} }) => metric.value(metrics) !== undefined);
}

export function hasMetrics(profiles: Profile[]): boolean {
  return ALL_METRICS.some((metric) => isMeasured(metric, profiles));
}

/** A group that is missing as a whole goes by its title. */
function unmeasuredNames(profiles: Profile[]): string[] {
  return METRIC_GROUPS.flatMap(({ title, metrics }) => {
    const missing = metrics.filter((metric) => !isMeasured(metric, profiles));
    return missing.length === metrics.length ? title : missing.map((metric) => metric.name);
  });
}

export function Metrics({ profiles }: { profiles: Profile[] }) {
  const groups = METRIC_GROUPS.map(({ title, metrics }) => ({
    title,
    rows: metrics
      .filter((metric) => isMeasured(metric, profiles))
      .map(({ name, definition, value, format }) => ({
        name,
        definition,
        figure: (profile: Profile) => format(value(profile.metrics ?? {})),
      })),
  })).filter(({ rows }) => rows.length > 0);
  const unmeasured = unmeasuredNames(profiles);
  return (
    <>
      <p class="lead">
        {profiles.length > 1
          ? "From one profiled run of each variant. A figure with a dash was not measured."
          : "The run as a whole."}
      </p>
      <SideBySide label="Global metrics" heading="Metric" profiles={profiles} groups={groups} />
      {unmeasured.length > 0 && <p class="more muted">Not measured: {unmeasured.join(", ")}.</p>}
    </>
  );
}
