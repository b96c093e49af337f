import { dot, line, plot, ruleX } from "@observablehq/plot";
import { domainOf, reachOf, ticksOf } from "../../axis";
import { bottomAxis, leftAxis } from "../../components/axes";
import { Chart, PLOT_STYLE } from "../../components/Chart";
import { formatCount } from "../../format";
import { ascending } from "../../lists";
import type { Estimate } from "../../report";
import { cpusOf, type RatedPoint } from "../../studies";
import { bestAtEachCount, type Series } from "./lines";
import type { Pen } from "./pens";

/** A line that was not measured. */
export interface Guide {
  name: string;
  pen: Pen;
  /** It starts at this count of CPUs. */
  from: number;
  valueAt: (cpus: number) => number;
}

export interface Quantity {
  name: string;
  label: string;
  estimateOf: (point: RatedPoint) => Estimate | undefined;
  formatTick: (tick: number) => string;
  log: boolean;
  guides: Guide[];
  /** The axis reaches these, whatever was measured. */
  reaches: number[];
  /** Dots at one count stand side by side. Against a sloping guide that would mislead. */
  staggered: boolean;
}

interface Props {
  quantity: Quantity;
  series: (Series & { look: Required<Pen> })[];
  cpus: { label: string; counts: number[]; log: boolean };
  tipOf: (point: RatedPoint, series: Series) => string;
}

const MARGINS = { marginTop: 28, marginLeft: 52, marginRight: 16, marginBottom: 44 };
const TICK_ROOM = 32;
const STAGGER = { step: 4, most: 14 };
const GUIDE_STEPS = 40;

/** Between counts of CPUs and pixels, but for an offset. */
function rulerOf([low, high]: [number, number], log: boolean, length: number) {
  const [to, from] = log ? [Math.log, Math.exp] : [Number, Number];
  const unit = length / (to(high) - to(low));
  return { pixel: (cpus: number) => to(cpus) * unit, cpus: (pixel: number) => from(pixel / unit) };
}
type Ruler = ReturnType<typeof rulerOf>;

/** The measured counts, as far as their labels have room. The ends come first. */
function countTicks(counts: number[], ruler: Ruler): number[] {
  const ticks: number[] = [];
  for (const count of [...counts.slice(0, 1), ...counts.slice(1).reverse()]) {
    const clear = (tick: number) => Math.abs(ruler.pixel(tick) - ruler.pixel(count)) >= TICK_ROOM;
    if (ticks.every(clear)) ticks.push(count);
  }
  return ascending(ticks);
}

function staggered(point: RatedPoint, all: Props["series"], own: Series, ruler: Ruler): number {
  const key = ({ pen }: Series, { name }: RatedPoint) => `${pen} ${name}`;
  const peers = new Set(
    all.flatMap((one) =>
      one.points.filter((peer) => cpusOf(peer) === cpusOf(point)).map((peer) => key(one, peer)),
    ),
  );
  const step = Math.min(STAGGER.step, STAGGER.most / peers.size);
  const place = [...peers].indexOf(key(own, point)) - (peers.size - 1) / 2;
  return ruler.cpus(ruler.pixel(cpusOf(point)) + place * step);
}

function guideMark({ name, pen, from, valueAt }: Guide, last: number) {
  const points = Array.from({ length: GUIDE_STEPS + 1 }, (_, step): [number, number] => {
    const cpus = from * (last / from) ** (step / GUIDE_STEPS);
    return [cpus, valueAt(cpus)];
  });
  const drawable = points.filter(([, value]) => value > 0 && Number.isFinite(value));
  return line(drawable, { ...pen.line, clip: true, className: name });
}

function draw({ quantity, series, cpus, tipOf }: Props, width: number) {
  const xDomain = domainOf(cpus.counts, cpus.log);
  const ruler = rulerOf(xDomain, cpus.log, width - MARGINS.marginLeft - MARGINS.marginRight);
  const placed = (points: RatedPoint[], one: Series) =>
    points.flatMap((point) => {
      const estimate = quantity.estimateOf(point);
      const x = quantity.staggered ? staggered(point, series, one, ruler) : cpusOf(point);
      return estimate ? { ...estimate, x, tip: tipOf(point, one) } : [];
    });
  const curves = series.map((one) => ({
    look: one.look,
    dots: placed(one.points, one),
    path: placed(bestAtEachCount(one.points), one),
  }));
  const dots = curves.flatMap((curve) => curve.dots);
  const values = dots.flatMap(reachOf);
  const drawable = [...values, ...quantity.reaches].filter((value) => !quantity.log || value > 0);
  const yDomain = domainOf(drawable, quantity.log);
  const yTicks = ticksOf(yDomain, quantity.log, quantity.log ? 9 : 7);
  const xTicks = countTicks(cpus.counts, ruler);
  const at = { x: "x", y: "value" };
  return plot({
    width,
    height: Math.min(Math.max(width * 0.7, 260), 340),
    ...MARGINS,
    ariaLabel: `${quantity.name} by the number of CPUs`,
    style: PLOT_STYLE,
    x: { type: cpus.log ? "log" : "linear", domain: xDomain },
    y: { type: quantity.log ? "log" : "linear", domain: yDomain },
    marks: [
      leftAxis(quantity.label, yTicks, quantity.formatTick),
      bottomAxis(cpus.label, xTicks, formatCount),
      ...quantity.guides.map((guide) => guideMark(guide, Math.max(...cpus.counts))),
      ...curves.map(({ look, path }) => line(path, { ...at, ...look.line, className: "curve" })),
      ...curves.map(({ look, dots }) => [
        ruleX(dots, {
          x: "x",
          y1: "low",
          y2: "high",
          stroke: look.line.stroke,
          strokeWidth: 1.5,
          className: "intervals",
        }),
        dot(dots, { ...at, ...look.dot, className: "dots" }),
      ]),
      dot(dots, { ...at, r: 6, fill: "transparent", title: "tip", className: "tips" }),
    ],
  });
}

/** One quantity of a study's points, by their number of CPUs. */
export function CurvePlot(props: Props) {
  return <Chart draw={(width) => draw(props, width)} />;
}
