import { SearchableTable } from "../components/SearchableTable";
import { Sentence } from "../components/Sentence";
import type { Column } from "../components/SortableTable";
import { ABSENT, shorten } from "../format";
import { nameColumn, ownerColumn, submittedColumn, wordsOf } from "./campaignColumns";
import type { Overview, PastCampaign } from "./overview";
import { shownState, stateColumn } from "./states";

const LONGEST_OUTCOME = 400;

/** A failure's further lines are a log, which its report shows. */
const outcomeOf = ({ summary }: PastCampaign) =>
  shorten(summary.trim().split("\n", 1).join(""), LONGEST_OUTCOME);

const SEARCH = {
  noun: "campaign",
  hint: "Filter by name, state or verdict",
  textOf: (campaign: PastCampaign) =>
    `${wordsOf(campaign)} ${shownState(campaign)} ${outcomeOf(campaign)}`,
};

export function PastTable({ overview }: { overview: Overview }) {
  const { past, admin } = overview;
  if (past.length === 0) {
    return <p class="panel empty">No campaign {!admin && "of yours "}has ended yet.</p>;
  }
  const columns: Column<PastCampaign>[] = [
    nameColumn(overview),
    ...(admin ? [ownerColumn] : []),
    stateColumn,
    {
      heading: "Verdict",
      class: "prose",
      cell: (campaign) => <Sentence text={outcomeOf(campaign) || ABSENT} />,
    },
    { ...submittedColumn, largestFirst: true, sortsAtFirst: true },
  ];
  return (
    <SearchableTable
      label="Past campaigns"
      columns={columns}
      rows={past}
      rowClass={({ ending }) => (ending === "REGRESSION" ? "alarm" : "")}
      search={SEARCH}
    >
      {admin ? "Everybody's" : "Your"} latest campaigns. A name leads to its report, and{" "}
      <code>qaas list</code> shows them all.
    </SearchableTable>
  );
}
