import { gridX, plot, ruleY, text, type Markish } from "@observablehq/plot";
import { domainOf, ticksOf } from "../axis";
import { shorten } from "../format";
import { bottomAxis, GRID_STYLE } from "./axes";
import { Chart, FONT_SIZE, PLOT_STYLE } from "./Chart";

interface PlotRow {
  label: string;
  /** Stands at the right. */
  figure: string;
  strong: boolean;
}

interface Props {
  description: string;
  rows: PlotRow[];
  axis: { label: string; values: number[]; log: boolean; format: (tick: number) => string };
  /** Their y is the index of a row. */
  marks: Markish[];
  /** Room for labels of this length at least, so that several plots line up. */
  leastLetters?: number;
  /** Fits a label into so many letters. */
  fit?: (label: string, letters: number) => string;
}

const LETTER_WIDTH = 0.61 * FONT_SIZE;
const NARROW = 600;
const LONGEST_LABEL = 40;

function draw(
  { description, rows, axis, marks, leastLetters = 0, fit = shorten }: Props,
  width: number,
) {
  // Without room at the sides, a row's texts go above its marks.
  const narrow = width < NARROW;
  const longest = (key: "label" | "figure") =>
    rows.reduce((most, row) => Math.max(most, row[key].length), 0);
  const figureWidth = longest("figure") * LETTER_WIDTH + 16;
  const labelRoom = narrow ? width - figureWidth - 16 : width * 0.36;
  const wanted = Math.max(longest("label"), leastLetters);
  const letters = Math.min(wanted, LONGEST_LABEL, Math.floor(labelRoom / LETTER_WIDTH));
  const [marginLeft, marginRight] = narrow ? [8, 8] : [letters * LETTER_WIDTH + 16, figureWidth];
  const [marginTop, marginBottom] = [narrow ? 10 : 4, 44];
  const domain = domainOf(axis.values, axis.log);
  const ticks = ticksOf(domain, axis.log, Math.max(5, (width - marginLeft - marginRight) / 70));

  const texts = [true, false].flatMap((strong) => {
    const chosen = rows.map((row, y) => ({ ...row, y })).filter((row) => row.strong === strong);
    const style = {
      y: "y",
      dy: narrow ? -20 : 0,
      fontFamily: "var(--mono)",
      fontWeight: strong ? 700 : 400,
      fill: strong ? "var(--ink)" : "var(--muted)",
      stroke: "var(--panel)",
    };
    return [
      text(chosen, {
        ...style,
        text: (row: PlotRow) => fit(row.label.replace(/\s+/g, " "), letters),
        title: "label",
        frameAnchor: "left",
        dx: narrow ? 0 : -marginLeft + 2,
      }),
      text(chosen, {
        ...style,
        text: "figure",
        frameAnchor: "right",
        dx: narrow ? 0 : marginRight - 2,
      }),
    ];
  });

  return plot({
    width,
    height: rows.length * (narrow ? 50 : 28) + marginTop + marginBottom,
    marginLeft,
    marginRight,
    marginTop,
    marginBottom,
    ariaLabel: description,
    style: PLOT_STYLE,
    x: { type: axis.log ? "log" : "linear", domain },
    y: { type: "linear", domain: [rows.length - 0.5, -0.5], axis: null },
    marks: [
      gridX({ ...GRID_STYLE, ticks }),
      bottomAxis(axis.label, ticks, axis.format),
      ruleY(rows.keys(), { stroke: "var(--line)", strokeDasharray: "1 3" }),
      ...marks,
      ...texts,
    ],
  });
}

/** A plot with a labelled row for each thing. */
export function RowPlot(props: Props) {
  return <Chart draw={(width) => draw(props, width)} />;
}
