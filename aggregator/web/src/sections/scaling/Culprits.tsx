import { narrowColumn } from "../../components/columns";
import { fullName, FunctionName } from "../../components/FunctionName";
import { SortableTable, type Column } from "../../components/SortableTable";
import * as format from "../../format";
import type { ScalingCulprit, ScalingPoint } from "../../scaling";
import { PlaceLink } from "../loops/PlaceLink";
import { CAUSES, lossColumns } from "./lossColumns";

function Host({ inlined_into }: ScalingCulprit) {
  if (!inlined_into) return null;
  return (
    <div class="detail">
      inlined into <FunctionName name={inlined_into} />
    </div>
  );
}

const FUNCTION_COLUMN: Column<ScalingCulprit> = {
  heading: "Function",
  class: "name",
  cell: (culprit) => (
    <>
      <FunctionName name={culprit.name} />
      <div class="detail">{format.dotted([culprit.module, format.formatPlace(culprit)])}</div>
      <Host {...culprit} />
    </>
  ),
  sortKey: (culprit) => culprit.name,
};

const LOOP_COLUMN: Column<ScalingCulprit> = {
  heading: "Loop",
  class: "name",
  cell: (culprit) => (
    <>
      <PlaceLink place={format.formatPlace(culprit) || culprit.module} room={28} />
      <div class="detail">
        <FunctionName name={culprit.name} />
      </div>
      <Host {...culprit} />
    </>
  ),
  sortKey: format.formatPlace,
};

/** `all` gives the bars of both tables one scale. */
function figureColumns(all: ScalingCulprit[]): Column<ScalingCulprit>[] {
  const causes = CAUSES.filter(({ key }) => all.some(({ loss }) => loss?.[key]));
  return [
    {
      ...narrowColumn<ScalingCulprit>(
        "To win back",
        (c) => c.lost_share,
        format.formatSignedPercent,
      ),
      sortsAtFirst: true,
    },
    ...lossColumns(all, (culprit) => culprit.loss, causes),
    narrowColumn("Time at reference", (c) => c.reference_seconds, format.formatSampledSeconds),
    narrowColumn("Time here", (c) => c.seconds, format.formatSampledSeconds),
    narrowColumn("Efficiency", (c) => c.efficiency, format.formatPercent),
  ];
}

export function Culprits({ point: { functions, loops } }: { point: ScalingPoint }) {
  const figures = figureColumns([...functions, ...loops]);
  const table = (label: string, first: Column<ScalingCulprit>, rows: ScalingCulprit[]) =>
    rows.length > 0 && (
      <SortableTable
        key={figures.length}
        label={label}
        columns={[first, ...figures]}
        rows={rows}
        expansion={rows.some((c) => fullName(c.name)) ? (c) => fullName(c.name) : undefined}
      />
    );
  return (
    <>
      <p class="lead">
        The part of this point's wall time that would be won back if each scaled perfectly, and why.
        The times are what it adds to the wall time of the reference point and of this one.
        {functions.length > 0 && loops.length > 0 && " A loop also counts in its function."}
      </p>
      {table("Functions that fail to scale", FUNCTION_COLUMN, functions)}
      {table("Loops that fail to scale", LOOP_COLUMN, loops)}
    </>
  );
}
