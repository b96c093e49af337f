import { useMemo } from "preact/hooks";
import { intervalColumn, numberColumn } from "../components/columns";
import { OutcomeBadge } from "../components/OutcomeBadge";
import { SearchableTable } from "../components/SearchableTable";
import type { Column } from "../components/SortableTable";
import { formatCount, formatDay, formatSpeedup } from "../format";
import { urgencyOf, wordOf } from "../outcomes";
import type { ListedSeries } from "./nights";
import { Sparkline } from "./Sparkline";

interface Props {
  all: ListedSeries[];
  plotted: ListedSeries[];
  plot: (series: ListedSeries) => void;
}

const SEARCH = {
  noun: "series",
  hint: "Filter by name or outcome",
  textOf: ({ title, node_class, cpu_model, latest }: ListedSeries) =>
    `${title} ${node_class} ${cpu_model ?? ""} ${wordOf(latest.outcome)}`,
};

function columnsOf(all: ListedSeries[], plot: Props["plot"]): Column<ListedSeries>[] {
  const classesDiffer = all.some(({ node_class }) => node_class !== all[0]?.node_class);
  return [
    {
      heading: "Series",
      class: "name",
      sortKey: (series) => series.title,
      cell: (series) => (
        <>
          <a class="view-link" href="#plots" onClick={() => plot(series)}>
            <strong>{series.title}</strong>
          </a>
          {classesDiffer && <div class="detail">{series.node_class}</div>}
        </>
      ),
    },
    {
      heading: "Latest",
      cell: ({ latest }) => <OutcomeBadge outcome={latest.outcome} />,
      sortKey: ({ latest }) => urgencyOf(latest),
      sortsAtFirst: true,
    },
    numberColumn("Slowdown", ({ latest }) => latest.slowdown?.value, formatSpeedup),
    intervalColumn((s) => s.latest.slowdown),
    numberColumn("Level", ({ latest }) => latest.level?.value, formatSpeedup),
    { heading: "Course", cell: (series) => <Sparkline series={series} /> },
    numberColumn("Nights", ({ points }) => points.length, formatCount),
    {
      heading: "Last night",
      cell: ({ latest }) => formatDay(latest.submitted),
      sortKey: ({ latest }) => latest.submitted,
      largestFirst: true,
    },
  ];
}

export function SeriesTable({ all, plotted, plot }: Props) {
  // New columns would turn the table back to its first page.
  const columns = useMemo(() => columnsOf(all, plot), [all, plot]);
  const someHidden = plotted.length < all.length;
  return (
    <SearchableTable
      label="Series"
      columns={columns}
      rows={all}
      rowClass={(series) => (someHidden && plotted.includes(series) ? "plotted" : "")}
      search={SEARCH}
      paged
    >
      Each series' latest night, worst first. The slowdown is over its reference, and the level over
      its first build; above 1× is worse. A name leads to its plot.
    </SearchableTable>
  );
}
