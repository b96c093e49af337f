import { Badge } from "../components/Badge";
import { numberColumn } from "../components/columns";
import { SearchableTable } from "../components/SearchableTable";
import type { Column } from "../components/SortableTable";
import { counted, formatCount, formatTime } from "../format";
import { ownerColumn } from "./campaignColumns";
import { ViewLink } from "./navigation";
import type { HistoryEntry, Overview } from "./overview";

const SEARCH = {
  noun: "history",
  hint: "Filter by name or owner",
  textOf: ({ name, owner }: HistoryEntry) => `${name} ${owner}`,
};

export function HistoryTable({ overview: { histories, admin } }: { overview: Overview }) {
  const columns: Column<HistoryEntry>[] = [
    {
      heading: "Name",
      class: "name",
      sortKey: ({ name }) => name,
      cell: ({ number, name }) => (
        <strong>
          <ViewLink history={String(number)}>{name}</ViewLink>
        </strong>
      ),
    },
    {
      heading: "Latest night",
      sortKey: ({ regressions }) => regressions,
      largestFirst: true,
      sortsAtFirst: true,
      cell: ({ regressions }) =>
        regressions > 0 ? (
          <Badge tone="bad">{counted(regressions, "regression")}</Badge>
        ) : (
          <Badge tone="plain">No alarm</Badge>
        ),
    },
    ...(admin ? [ownerColumn] : []),
    numberColumn("Nights", ({ nights }) => nights, formatCount),
    {
      heading: "Submitted",
      class: "detail moment",
      cell: ({ last_night }) => formatTime(last_night),
      sortKey: ({ last_night }) => last_night,
      largestFirst: true,
    },
  ];
  return (
    <SearchableTable label="Histories" columns={columns} rows={histories} search={SEARCH}>
      {admin ? "Everybody's" : "Your"} campaigns that are judged night after night. A name leads to
      its series.
    </SearchableTable>
  );
}
