import { FunctionName } from "../../components/FunctionName";
import { SearchableTable } from "../../components/SearchableTable";
import { Sentence } from "../../components/Sentence";
import type { Column } from "../../components/SortableTable";
import { useFirstRows } from "../../components/useFirstRows";
import { VariantName } from "../../components/VariantName";
import * as format from "../../format";
import type { LoopCell, LoopComparisonRow } from "../../loop";
import { findLoop } from "../../loopAddress";
import { figureOf, type Profile } from "../../profile";
import { MOST_VARIANT_COLUMNS } from "../profiles/SideBySide";
import { LoopLink } from "./LoopLink";
import { PlaceLink } from "./PlaceLink";

const MOST_LINKS = 3;

const searchText = (row: LoopComparisonRow) =>
  [format.formatPlace(row), row.function, row.summary].join(" ");

const LOOP_COLUMN: Column<LoopComparisonRow> = {
  heading: "Source loop",
  class: "name",
  cell: (row) => (
    <>
      <PlaceLink place={format.formatPlace(row)} />
      <div class="detail">
        <FunctionName name={row.function} />
      </div>
      <div class="detail">
        <Sentence text={row.summary} />
      </div>
    </>
  ),
};

function VariantCell(props: { cell: LoopCell; profile: Profile; isAgainst: boolean }) {
  const { seconds, speedup, vector_bits, vectorisation_ratio, loops } = props.cell;
  const linked = loops.flatMap((id) => findLoop(props.profile, id) ?? []).slice(0, MOST_LINKS);
  const gain = props.isAgainst ? (
    <span class="detail">reference</span>
  ) : (
    speedup !== undefined && <b>{format.formatLoopSpeedup(speedup)}</b>
  );
  return (
    <>
      {gain && [gain, " · "]}
      {format.formatSampledSeconds(seconds)}
      <div class="detail">
        <span class={vector_bits ? "packed" : undefined}>
          {format.formatVectorWidth(vector_bits)}
        </span>
        {vectorisation_ratio ? ` · ${format.formatPercent(vectorisation_ratio)}` : ""}
      </div>
      <div class="detail">
        {linked.map((to, index) => [
          index > 0 && ", ",
          <LoopLink to={to} title={`Loop ${to.loop.id} of ${to.profile.variant}`}>
            {index === 0 && "loop "}
            {to.loop.id}
          </LoopLink>,
        ])}
      </div>
    </>
  );
}

function variantColumn(profile: Profile): Column<LoopComparisonRow> {
  const cellOf = (row: LoopComparisonRow) => figureOf(row.variants, profile.variant);
  return {
    heading: <VariantName name={profile.variant} />,
    class: "number variant",
    cell: (row) => {
      const cell = cellOf(row);
      if (!cell) return <span class="detail">not sampled</span>;
      return (
        <VariantCell cell={cell} profile={profile} isAgainst={row.against === profile.variant} />
      );
    },
    sortKey: (row) => cellOf(row)?.seconds,
    largestFirst: true,
  };
}

export function LoopComparison(props: { rows: LoopComparisonRow[]; profiles: Profile[] }) {
  const { rows, profiles } = props;
  const compared = profiles.filter(({ variant }) =>
    rows.some((row) => figureOf(row.variants, variant)),
  );
  const { shown, control } = useFirstRows(compared, MOST_VARIANT_COLUMNS);
  return (
    <>
      <SearchableTable
        label="Loops across the variants"
        search={{ noun: "loop", hint: "Filter by file or function", textOf: searchText }}
        columns={[LOOP_COLUMN, ...shown.map(variantColumn)]}
        rows={rows}
        paged
      >
        The same source loop in each variant: its measured speed-up, its part of a timed run with
        the loops in it, and its vector width and vectorisation ratio.
      </SearchableTable>
      {control}
    </>
  );
}
