// How a night's outcome looks in a plot. Colour never tells two of them apart on its own.
import { dot, plot, type DotOptions } from "@observablehq/plot";
import { Chart } from "../components/Chart";
import type { Outcome } from "../night";
import { isAlarm } from "../outcomes";

interface Marker {
  name: string;
  label: string;
  style: DotOptions & { r: number };
  /** Shrinks where nights crowd, which leaves the others to stand out. */
  ordinary?: boolean;
  fits: (outcome: Outcome) => boolean;
}

function marker(label: string, outcomes: Outcome[], style: Marker["style"]): Marker {
  const name = label.toLowerCase().replaceAll(" ", "-");
  return { name, label, style, fits: (outcome) => outcomes.includes(outcome) };
}

const hollow = (stroke: string) => ({ stroke, fill: "var(--panel)", strokeWidth: 1.25 });

/** The last is drawn on top. */
export const MARKERS: Marker[] = [
  { ...marker("Same code", ["SAME_CODE"], { r: 3, ...hollow("var(--race)") }), ordinary: true },
  { ...marker("Passed", ["PASSED"], { r: 3, fill: "var(--confirmed)" }), ordinary: true },
  marker("Not judged", ["NOT_JUDGED"], { r: 3, symbol: "square", ...hollow("var(--muted)") }),
  marker("Started", ["STARTED", "RESTARTED"], { r: 4, symbol: "square", fill: "var(--ink)" }),
  marker("Faster", ["FASTER"], { r: 4, symbol: "triangle", rotate: 180, fill: "var(--good)" }),
  marker("Unresolved", ["UNRESOLVED"], { r: 4, symbol: "diamond", ...hollow("var(--warn)") }),
  marker("Slower", ["SLOWER"], { r: 4, symbol: "triangle", fill: "var(--bad)" }),
  {
    ...marker("Failed", [], { r: 4.5, symbol: "times", stroke: "var(--bad)", strokeWidth: 2 }),
    fits: (outcome) => isAlarm(outcome) && outcome !== "SLOWER",
  },
];

/** For a legend. */
export function MarkerSample({ marker: { style } }: { marker: Marker }) {
  const draw = (width: number) =>
    plot({ width, height: 14, margin: 0, axis: null, marks: [dot([[0, 0]], style)] });
  return (
    <div class="pen marker" aria-hidden="true">
      <Chart draw={draw} />
    </div>
  );
}
