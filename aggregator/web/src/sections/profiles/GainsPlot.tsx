import { rect, ruleX } from "@observablehq/plot";
import { abridge } from "../../abridge";
import { gainsOf, type Comparison, type Gains } from "../../comparison";
import { Legend } from "../../components/Legend";
import { RowPlot } from "../../components/RowPlot";
import { useFirstRows } from "../../components/useFirstRows";
import { counted, dotted, formatDifference, formatPlace, formatTick } from "../../format";

const MOST_FUNCTIONS = 8;
const GAIN = "var(--gain)";
const LOSS = "var(--loss)";

function barsOf({ largest, rest, total }: Gains) {
  const bar = (label: string, seconds: number, where = "") => ({
    label,
    seconds,
    figure: formatDifference(seconds),
    title: [label, where, formatDifference(seconds)].filter(Boolean).join("\n"),
    strong: false,
  });
  return [
    ...largest.map(({ row, seconds }) =>
      bar(row.function, seconds, dotted([row.module, formatPlace(row)])),
    ),
    ...(rest.count > 0 ? [bar(counted(rest.count, "other function"), rest.seconds)] : []),
    { ...bar("In all", total), strong: true },
  ];
}

interface Props {
  gains: Gains;
  against: string;
  /** These two are the same for all variants, which gives them one scale. */
  span: number[];
  letters: number;
}

function VariantGains({ gains, against, span, letters }: Props) {
  const bars = barsOf(gains);
  const shapes = bars.map((bar, y) => ({ ...bar, y1: y - 0.23, y2: y + 0.23 }));
  const side = (sign: number, fill: string, className: string) =>
    rect(
      shapes.filter(({ seconds }) => Math.sign(seconds) === sign),
      { x1: 0, x2: "seconds", y1: "y1", y2: "y2", title: "title", fill, className },
    );
  return (
    <div class="panel chart gains">
      <div class="toolbar">
        <p>
          <strong>{gains.variant}</strong> <span class="muted">against {against}</span>
        </p>
        <Legend
          entries={[
            [{ colour: GAIN }, "Faster"],
            [{ colour: LOSS }, "Slower"],
          ]}
        />
      </div>
      <RowPlot
        description={`Where ${gains.variant} gains and loses time`}
        rows={bars}
        fit={abridge}
        leastLetters={letters}
        axis={{
          label: "Difference in wall time (s)",
          values: span,
          log: false,
          format: formatTick,
        }}
        marks={[
          side(-1, GAIN, "gain"),
          side(1, LOSS, "loss"),
          ruleX([0], { stroke: "var(--muted)" }),
        ]}
      />
    </div>
  );
}

export function GainsPlot({ comparison }: { comparison: Comparison }) {
  const { against, others } = comparison;
  const { shown, control } = useFirstRows(others, { most: 3, plural: "variants" });
  const gains = shown.map((variant) => gainsOf(comparison, variant, MOST_FUNCTIONS));
  const bars = gains.flatMap(barsOf);
  const letters = bars.reduce((most, { label }) => Math.max(most, label.length), 0);
  const differences = bars.map((bar) => bar.seconds);
  const span = differences.some(Boolean) ? [0, ...differences] : [-1, 1];
  return (
    <>
      <p class="lead">
        The source functions in which each variant differs most from <code>{against}</code>. The
        seconds are a profile's shares, scaled to the timed runs. Small differences may be chance,
        and a total need not equal the difference of two medians.
      </p>
      {gains.map((one) => (
        <VariantGains gains={one} against={against} span={span} letters={letters} />
      ))}
      {control}
    </>
  );
}
