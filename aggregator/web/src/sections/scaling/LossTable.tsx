import { numberColumn } from "../../components/columns";
import { Legend } from "../../components/Legend";
import { SortableTable } from "../../components/SortableTable";
import { formatSignedPercent } from "../../format";
import type { ScalingPoint, ScalingStudy } from "../../scaling";
import { ratedPoints } from "../../studies";
import { CAUSES, colourOfCause, lossColumns, totalOf } from "./lossColumns";
import { pointColumn, pointRows, type PointChoice } from "./pointColumn";

const LOST_COLUMN = numberColumn<ScalingPoint>(
  "Lost",
  ({ loss }) => loss && totalOf(loss),
  formatSignedPercent,
);

export function pointsWithLoss(study: ScalingStudy): ScalingPoint[] {
  return ratedPoints(study).filter(({ name, loss }) => loss && name !== study.reference);
}

export function LossTable({ choice }: { choice: PointChoice }) {
  const rows = pointsWithLoss(choice.study);
  const unsplit = ratedPoints(choice.study).length - 1 - rows.length;
  return (
    <>
      <p class="lead">
        The part of each point's wall time that perfect scaling would save, with its largest cause
        in bold. A part below 0 is a gain, as from having more cache, and goes left of the line.
        {unsplit > 0 && " Points without a whole profile are left out."}
      </p>
      <Legend
        entries={CAUSES.map(({ key, name, meaning }) => [
          { colour: colourOfCause(key) },
          `${name}: ${meaning}`,
        ])}
      />
      <SortableTable
        label="Loss by cause"
        columns={[pointColumn(choice), LOST_COLUMN, ...lossColumns(rows, (point) => point.loss)]}
        rows={rows}
        {...pointRows(choice)}
      />
    </>
  );
}
