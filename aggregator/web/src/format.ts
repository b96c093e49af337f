import type { SourcePlace } from "./profile";
import type { Campaign, Estimate, Int64, MetricInfo, Variant } from "./report";

/** Stands for a figure that was not measured. */
export const ABSENT = "–";

function orAbsent(format: (value: number) => string) {
  return (value?: number | Int64) => (value === undefined ? ABSENT : format(Number(value)));
}

const grouped = (value: number) => Math.round(value).toLocaleString("en-US");
const ratio = (value: number) => (value < 0.01 ? value.toPrecision(2) : value.toFixed(3));

export const formatCount = orAbsent(grouped);

/** Four significant digits, so that a difference of 1% always shows. */
export const formatNumber = orAbsent((value) =>
  Math.abs(value) >= 999.95 && Math.abs(value) < 1e10 ? grouped(value) : value.toPrecision(4),
);

export const formatSeconds = orAbsent((seconds) =>
  seconds < 0.99995 ? `${formatNumber(seconds * 1000)} ms` : `${formatNumber(seconds)} s`,
);

/** For a setting, which needs no trailing zeros. */
export const formatPeriod = orAbsent((seconds) =>
  seconds < 1 ? `${Number((seconds * 1000).toPrecision(3))} ms` : `${Number(seconds.toFixed(2))} s`,
);

export const formatDuration = orAbsent((seconds) => {
  const whole = Math.round(seconds);
  if (whole < 100) return `${Number(seconds.toPrecision(2))} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
});

export const formatBytes = orAbsent((bytes) => {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const unit = ["B", "KiB", "MiB", "GiB", "TiB"][power];
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
});

export const formatShare = orAbsent((share) => `${Number((share * 100).toPrecision(3))}%`);
export const formatSpeedup = orAbsent((speedup) => `${ratio(speedup)}×`);
/** For scaling, whose speed-ups reach the hundreds. */
export const formatLargeSpeedup = orAbsent((speedup) =>
  speedup < 1 ? formatSpeedup(speedup) : `${formatNumber(speedup)}×`,
);

/** For a column of figures, whose points line up. Only a true 0 is shown as 0. */
function fixed(value: number, decimals: number): string {
  const least = 10 ** -decimals;
  if (value === 0) return "0";
  return value < least / 2 ? `<${least.toFixed(decimals)}` : value.toFixed(decimals);
}

export const formatPercent = orAbsent((share) => `${fixed(share * 100, 1)}%`);
export const formatFinePercent = orAbsent((share) => `${fixed(share * 100, 2)}%`);

function signed(format: (value: number) => string) {
  return orAbsent((value) => {
    const size = format(Math.abs(value));
    return value < 0 && !size.startsWith("<") ? `−${size}` : size;
  });
}

export const formatSignedPercent = signed(formatPercent);
/** At hundreds of cores, a tenth of a percent matters. */
export const formatSerialFraction = signed((share) =>
  share < 0.1 ? formatFinePercent(share) : formatPercent(share),
);

/** For what a model of the CPU gives, which is no finer than this. */
export const formatCycles = orAbsent((cycles) => fixed(cycles, cycles < 100 ? 2 : 0));
export const formatLoopSpeedup = orAbsent((speedup) => `${fixed(speedup, speedup < 10 ? 2 : 1)}×`);

export const formatVectorWidth = orAbsent((bits) => (bits > 0 ? `${bits}-bit` : "scalar"));

const MOST_COUNTED_PATHS = 1000;
export const formatPaths = orAbsent(
  (paths) => `${grouped(paths)}${paths >= MOST_COUNTED_PATHS ? "+" : ""}`,
);

/** Always in seconds, and no finer than samples can tell. */
export const formatSampledSeconds = orAbsent(
  (seconds) => `${fixed(seconds, seconds < 100 ? 3 : 1)} s`,
);

export const formatDifference = orAbsent((seconds) => {
  const size = formatSampledSeconds(Math.abs(seconds));
  if (seconds === 0 || size.startsWith("<")) return size;
  return `${seconds < 0 ? "−" : "+"}${size}`;
});

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });
export const formatTick = (tick: number) => compact.format(tick).replace("-", "−");
export const formatSpeedupTick = (tick: number) => `${formatTick(tick)}×`;

export function formatPlace({ file, line }: SourcePlace): string {
  return file && line ? `${file}:${line}` : file;
}

/** The parts that are there, on one line. */
export function dotted(parts: (string | number | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function formatInterval(estimate?: Estimate): string {
  if (estimate?.low === undefined || estimate.high === undefined) return ABSENT;
  return `${ratio(estimate.low)}–${ratio(estimate.high)}`;
}

export function intervalWords(estimate: Estimate): string {
  const interval = formatInterval(estimate);
  return interval === ABSENT ? "No interval" : `95% interval ${interval}`;
}

/** A ratio, with its interval if it has one. */
export function formatEstimate(estimate?: Estimate): string {
  const interval = formatInterval(estimate);
  return `${formatSpeedup(estimate?.value)}${interval === ABSENT ? "" : ` (${interval})`}`;
}

/** An interval in any format, with its unit said once. Nothing without both ends. */
export function formatRange(format: (value: number) => string, low?: number, high?: number) {
  if (low === undefined || high === undefined) return undefined;
  return `${format(low).replace(/[%×]$/, "")}${low < 0 ? " to " : "–"}${format(high)}`;
}

/** As the kernel lists CPUs: "0-3,8". */
export function formatCpus(cpus: number[]): string {
  const all = new Set(cpus);
  const ordered = [...all].sort((a, b) => a - b);
  const lasts = ordered.filter((cpu) => !all.has(cpu + 1));
  return ordered
    .filter((cpu) => !all.has(cpu - 1))
    .map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`))
    .join(",");
}

export function formatTime(rfc3339: string): string {
  return rfc3339.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC");
}

export function formatDay(rfc3339: string): string {
  return rfc3339.slice(0, "2026-01-31".length);
}

/** As `ProgramName` in proto/outcome.h. */
export function programName({ name, workload }: Pick<Campaign, "name" | "workload">): string {
  return workload ? `${name}/${workload}` : name;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** A value of what the campaign ranks, with its unit. */
export function formatRanked({ metrics: [metric] }: Campaign, value?: number): string {
  if (!metric || value === undefined) return formatSeconds(value);
  return `${formatNumber(value)} ${metric.unit}`.trim();
}

export function metricLabel({ name, unit }: MetricInfo): string {
  return unit ? `${name} (${unit})` : name;
}

export function direction(metric?: MetricInfo): string {
  return metric?.higher_is_better ? "higher is better" : "lower is better";
}

export function compilerLabel({ compiler, compiler_version }: Variant): string {
  return `${compiler} ${compiler_version}`.trim();
}

/** Cuts in the middle, since names often differ only at their ends. */
export function shorten(text: string, most: number, head = Math.floor(most / 2)): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - most).join("")}`;
}
