import { useContext } from "preact/hooks";
import { Badge } from "../../components/Badge";
import { intervalColumn, numberColumn } from "../../components/columns";
import { OutcomeBadge } from "../../components/OutcomeBadge";
import { SearchableTable } from "../../components/SearchableTable";
import { Sentence } from "../../components/Sentence";
import type { Column } from "../../components/SortableTable";
import * as format from "../../format";
import { LinksContext } from "../../links";
import type { Night, NightEntry } from "../../night";
import { urgencyOf, wordOf } from "../../outcomes";

function ReferenceCell({ entry, program }: { entry: NightEntry; program: string }) {
  const { toCampaign } = useContext(LinksContext);
  const { reference, becomes_reference } = entry;
  return (
    <>
      {reference ? format.formatDay(reference.submitted) : !becomes_reference && format.ABSENT}
      {reference && <div class="detail">{toCampaign(reference.campaign_id, program)}</div>}
      {becomes_reference && (
        <div>
          <Badge tone="info">
            {reference ? "replaced by tonight's" : "tonight's is the first"}
          </Badge>
        </div>
      )}
    </>
  );
}

function columnsOf(program: string): Column<NightEntry>[] {
  return [
    {
      heading: "Variant",
      class: "name",
      sortKey: (entry) => entry.variant,
      cell: ({ variant, summary }) => (
        <>
          <strong>{variant}</strong>
          <div class="detail">
            <Sentence text={summary} />
          </div>
        </>
      ),
    },
    {
      heading: "Outcome",
      cell: (entry) => <OutcomeBadge outcome={entry.outcome} />,
      sortKey: urgencyOf,
      sortsAtFirst: true,
    },
    numberColumn("Slowdown", (entry) => entry.slowdown?.value, format.formatSpeedup),
    intervalColumn((e) => e.slowdown),
    numberColumn("Pairs", (entry) => entry.pairs || undefined, format.formatCount),
    {
      heading: "Reference",
      cell: (entry) => <ReferenceCell entry={entry} program={program} />,
      sortKey: (entry) => entry.reference?.submitted,
    },
    numberColumn("Machine", (entry) => entry.machine_change, format.formatSpeedup),
  ];
}

const SEARCH = {
  noun: "series",
  hint: "Filter by variant or outcome",
  textOf: ({ variant, outcome }: NightEntry) => `${variant} ${wordOf(outcome)}`,
};

export function NightTable({ night, program }: { night: Night; program: string }) {
  const columns = columnsOf(program);
  return (
    <SearchableTable label="Series" columns={columns} rows={night.series} search={SEARCH}>
      Each variant against its reference, the last accepted build, which ran again beside it. Above
      1× is worse, and the threshold is {format.formatShare(night.threshold)}. “Machine” is the
      reference's own time over its earlier one, where that has clearly moved.
    </SearchableTable>
  );
}
