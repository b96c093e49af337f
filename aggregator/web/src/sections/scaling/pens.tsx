// How lines and dots of the scaling plots look. Colour never tells two of them apart on its own.
import { dot, line, plot, type SymbolName } from "@observablehq/plot";
import { Chart } from "../../components/Chart";

const COLOURS = 7;
const SYMBOLS: SymbolName[] = ["circle", "square", "triangle", "diamond", "star", "cross"];

export interface Pen {
  line: { stroke: string; strokeWidth: number; strokeDasharray?: string };
  dot?: { symbol: SymbolName; r: number; fill: string; stroke: string; strokeWidth: number };
}

export const IDEAL_PEN: Pen = { line: { stroke: "var(--muted)", strokeWidth: 1 } };
export const EFFICIENT_PEN: Pen = {
  line: { stroke: "var(--muted)", strokeWidth: 1, strokeDasharray: "10 4" },
};
export const FIT_PEN: Pen = {
  line: { stroke: "var(--ink)", strokeWidth: 1.5, strokeDasharray: "1 4" },
};

/** Without a number it is grey. A spread dot is a ring, so that a compact one shows through it. */
export function penOf(number: number | undefined, placement = ""): Required<Pen> {
  const stroke = number === undefined ? "var(--muted)" : `var(--series-${number % COLOURS})`;
  const symbol = SYMBOLS[(number ?? 0) % SYMBOLS.length] ?? "circle";
  const spread = placement === "spread";
  return {
    line: { stroke, strokeWidth: 1.75, strokeDasharray: spread ? "5 3" : undefined },
    dot: { symbol, stroke, r: spread ? 4.5 : 3, fill: spread ? "none" : stroke, strokeWidth: 1.25 },
  };
}

function drawSample(pen: Pen, width: number) {
  const ends: [number, number][] = [
    [-1, 0],
    [1, 0],
  ];
  return plot({
    width,
    height: 14,
    margin: 0,
    axis: null,
    marks: [line(ends, pen.line), pen.dot && dot([[0, 0]], pen.dot)],
  });
}

/** For a legend. */
export function PenSample({ pen }: { pen: Pen }) {
  return (
    <div class="pen" aria-hidden="true">
      <Chart draw={(width) => drawSample(pen, width)} />
    </div>
  );
}
