import { areaY, plot, ruleY } from "@observablehq/plot";
import { ticksOf } from "../axis";
import { bottomAxis, leftAxis } from "./axes";
import { Chart, PLOT_STYLE } from "./Chart";
import { Legend } from "./Legend";

interface Layer {
  label: string;
  colour: string;
  /** One for each step. */
  values: number[];
}

interface Props {
  description: string;
  /** From the bottom up. */
  layers: Layer[];
  step: number;
  xLabel: string;
  yLabel: string;
}

/** The last value comes twice, which gives its step an end. */
function pointsOf({ values, colour }: Layer, step: number, layer: number) {
  return [...values, ...values.slice(-1)].map((y, i) => ({ x: i * step, y, colour, layer }));
}

function draw({ description, layers, step, xLabel, yLabel }: Props, width: number) {
  const points = layers.flatMap((layer, index) => pointsOf(layer, step, index));
  const end = points.reduce((most, { x }) => Math.max(most, x), step);
  return plot({
    width,
    height: 240,
    marginTop: 28,
    marginRight: 12,
    marginBottom: 44,
    ariaLabel: description,
    style: PLOT_STYLE,
    x: { domain: [0, end] },
    y: { zero: true, nice: 4 },
    color: { type: "identity" },
    marks: [
      leftAxis(yLabel, 4),
      bottomAxis(xLabel, ticksOf([0, end], false, Math.max(4, width / 90))),
      areaY(points, { x: "x", y: "y", z: "layer", fill: "colour", curve: "step-after" }),
      ruleY([0], { stroke: "var(--muted)" }),
    ],
  });
}

/** Stacked values in equal steps. A layer is one shape, however many steps it has. */
export function StepPlot(props: Props) {
  const layers = props.layers.filter(({ values }) => values.some((value) => value > 0));
  return (
    <div class="panel chart">
      <Legend entries={layers.map(({ colour, label }) => [{ colour }, label])} />
      <Chart draw={(width) => draw({ ...props, layers }, width)} />
    </div>
  );
}
