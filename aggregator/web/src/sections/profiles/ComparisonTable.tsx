import { differenceOf, largestDifferenceOf, type Comparison } from "../../comparison";
import { numberColumn } from "../../components/columns";
import { fullName } from "../../components/FunctionName";
import { SearchableTable } from "../../components/SearchableTable";
import type { Column } from "../../components/SortableTable";
import { useFirstRows } from "../../components/useFirstRows";
import { VariantName } from "../../components/VariantName";
import { formatDifference, formatPlace, formatSampledSeconds } from "../../format";
import { figureOf, type ComparisonRow } from "../../profile";
import { functionColumn } from "./columns";
import { MOST_VARIANT_COLUMNS } from "./SideBySide";

const searchText = (row: ComparisonRow) => [row.function, row.module, formatPlace(row)].join(" ");

function Difference({ seconds }: { seconds: number }) {
  const text = formatDifference(seconds);
  const tone = seconds < 0 ? "good" : "bad";
  return <span class={`difference ${/^[+−]/.test(text) ? tone : "plain"}`}>{text}</span>;
}

function variantColumn(variant: string, against: string): Column<ComparisonRow> {
  const seconds = (row: ComparisonRow) => figureOf(row.seconds, variant);
  return {
    ...numberColumn(<VariantName name={variant} />, seconds, formatSampledSeconds),
    class: "number variant",
    cell: (row) => (
      <>
        {formatSampledSeconds(seconds(row))}
        {variant !== against && (
          <div class="detail">
            <Difference seconds={differenceOf(row, variant, against)} />
          </div>
        )}
      </>
    ),
  };
}

function columnsOf(variants: string[], against: string): Column<ComparisonRow>[] {
  const largest = (row: ComparisonRow) => largestDifferenceOf(row, variants, against);
  return [
    functionColumn((row) => row.function),
    {
      heading: "Largest difference",
      class: "number wraps",
      cell: (row) => <Difference seconds={largest(row)} />,
      sortKey: (row) => Math.abs(largest(row)),
      largestFirst: true,
      sortsAtFirst: true,
    },
    ...variants.map((variant) => variantColumn(variant, against)),
  ];
}

export function ComparisonTable({ comparison }: { comparison: Comparison }) {
  const { rows, against, others } = comparison;
  const { shown, control } = useFirstRows([against, ...others], MOST_VARIANT_COLUMNS);
  return (
    <>
      <SearchableTable
        label="Functions across the variants"
        search={{ noun: "function", hint: "Filter by name, module or file", textOf: searchText }}
        columns={columnsOf(shown, against)}
        rows={rows}
        expansion={(row) => fullName(row.function)}
        paged
      >
        Each source function's part of a timed run, and its difference from <code>{against}</code>.
        Its inlined copies and clones count towards it. 0 means that no sample fell in it.
      </SearchableTable>
      {control}
    </>
  );
}
