import { useContext, useMemo } from "preact/hooks";
import { intervalColumn, numberColumn } from "../components/columns";
import { OutcomeBadge } from "../components/OutcomeBadge";
import { SearchableTable } from "../components/SearchableTable";
import type { Column } from "../components/SortableTable";
import * as format from "../format";
import { LinksContext, type Links } from "../links";
import { urgencyOf, wordOf } from "../outcomes";
import type { SeriesNight } from "./nights";

function eventsOf(night: SeriesNight): string[] {
  const { changed, became_reference, machine_change } = night;
  return [
    ...changed.map((key) => `New ${key}: ${night[key] || "none"}`),
    ...(machine_change === undefined
      ? []
      : [`Machine changed: ${format.formatSpeedup(machine_change)}`]),
    ...(became_reference ? ["Became the reference"] : []),
  ];
}

const SEARCH = {
  noun: "night",
  hint: "Filter by date or event",
  textOf: (night: SeriesNight) =>
    [night.submitted, night.campaign_id, wordOf(night.outcome), ...eventsOf(night)].join(" "),
};

function columnsOf(program: string, { toCampaign }: Links): Column<SeriesNight>[] {
  return [
    {
      heading: "Night",
      sortKey: (night) => night.index,
      largestFirst: true,
      cell: ({ submitted, campaign_id }) => (
        <>
          {format.formatTime(submitted)}
          <div class="detail">{toCampaign(campaign_id, program)}</div>
        </>
      ),
    },
    { heading: "Outcome", cell: (n) => <OutcomeBadge outcome={n.outcome} />, sortKey: urgencyOf },
    numberColumn("Level", (night) => night.level?.value, format.formatSpeedup),
    numberColumn("Slowdown", (night) => night.slowdown?.value, format.formatSpeedup),
    intervalColumn((n) => n.slowdown),
    numberColumn("Time", (night) => night.seconds, format.formatSeconds),
    {
      heading: "Events",
      class: "name detail",
      cell: (night) => eventsOf(night).map((event) => <div>{event}</div>),
    },
  ];
}

export function NightList({ nights, program }: { nights: SeriesNight[]; program: string }) {
  const links = useContext(LinksContext);
  // New columns would turn the table back to its first page.
  const columns = useMemo(() => columnsOf(program, links), [program, links]);
  return (
    <SearchableTable label="Nights" columns={columns} rows={nights} search={SEARCH} paged>
      A slowdown is over that night's reference.
    </SearchableTable>
  );
}
