// A loss and its four causes, as a bar and as figures.
import { numberColumn } from "../../components/columns";
import { ColourSwatch } from "../../components/Legend";
import type { Column } from "../../components/SortableTable";
import { formatSignedPercent } from "../../format";
import type { ScalingLoss } from "../../scaling";

export const CAUSES: { key: keyof ScalingLoss; name: string; meaning: string }[] = [
  { key: "serial", name: "Serial", meaning: "one thread or rank works, or none" },
  { key: "imbalance", name: "Imbalance", meaning: "waiting for the one with the most work" },
  { key: "runtime", name: "Runtime", meaning: "other time in MPI, OpenMP and their kin" },
  { key: "slowdown", name: "Slowdown", meaning: "the same work takes more CPU time" },
];

export const colourOfCause = (key: keyof ScalingLoss) => `var(--loss-${key})`;

/** The sum of the parts that lose time, or with a sign of -1 of those that gain it. */
function sideOf(loss: ScalingLoss, sign: number): number {
  return CAUSES.reduce((sum, { key }) => sum + Math.max(0, sign * loss[key]), 0);
}

export const totalOf = (loss: ScalingLoss) => sideOf(loss, 1) - sideOf(loss, -1);

/** So that a trifle does not fill the bar. */
const LEAST_REACH = 0.25;

interface Reach {
  gain: number;
  loss: number;
}

/** Gains go left from a line that is in the same place in every row. */
function LossBar({ loss, reach }: { loss: ScalingLoss; reach: Reach }) {
  const width = (share: number) => `${(share / (reach.gain + reach.loss)) * 100}%`;
  const side = (sign: number) =>
    CAUSES.filter(({ key }) => Math.sign(loss[key]) === sign).map(({ key, name }) => (
      <span
        title={`${name} ${formatSignedPercent(loss[key])}`}
        style={{ width: width(sign * loss[key]), background: colourOfCause(key) }}
      />
    ));
  return (
    <div class="loss-bar">
      <div style={{ width: width(reach.gain - sideOf(loss, -1)) }} />
      {side(-1)}
      <i />
      {side(1)}
    </div>
  );
}

export function lossColumns<Row>(
  rows: Row[],
  lossOf: (row: Row) => ScalingLoss | undefined,
  causes = CAUSES,
): Column<Row>[] {
  const losses = rows.flatMap((row) => lossOf(row) ?? []);
  const furthest = (sign: number) => Math.max(0, ...losses.map((loss) => sideOf(loss, sign)));
  const reach = { gain: furthest(-1), loss: Math.max(furthest(1), LEAST_REACH) };
  const bar = (loss?: ScalingLoss) => loss && <LossBar loss={loss} reach={reach} />;
  const figure = (key: keyof ScalingLoss, loss?: ScalingLoss) => {
    const text = formatSignedPercent(loss?.[key]);
    const largest = loss && loss[key] > 0 && CAUSES.every((other) => loss[other.key] <= loss[key]);
    return largest ? <strong>{text}</strong> : text;
  };
  return [
    { heading: "By cause", class: "bar", cell: (row) => bar(lossOf(row)) },
    ...causes.map(({ key, name, meaning }) => ({
      ...numberColumn<Row>(
        <span title={meaning}>
          <ColourSwatch colour={colourOfCause(key)} /> {name}
        </span>,
        (row) => lossOf(row)?.[key],
        formatSignedPercent,
      ),
      cell: (row: Row) => figure(key, lossOf(row)),
    })),
  ];
}
