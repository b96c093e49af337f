// What the queue and the past campaigns have in common.
import type { Column } from "../components/SortableTable";
import { formatTime } from "../format";
import { ViewLink } from "./navigation";
import type { ListedCampaign, Overview } from "./overview";

/** The name leads to the report, for those who may read it. */
export function nameColumn({ user, admin }: Overview): Column<ListedCampaign> {
  return {
    heading: "Campaign",
    class: "subject",
    sortKey: ({ name }) => name,
    cell: ({ id, name, owner }) => (
      <>
        <strong>{admin || owner === user ? <ViewLink report={id}>{name}</ViewLink> : name}</strong>
        <p class="detail">{id}</p>
      </>
    ),
  };
}

export const ownerColumn: Column<{ owner: string }> = {
  heading: "Owner",
  cell: ({ owner }) => owner,
  sortKey: ({ owner }) => owner,
};

export const submittedColumn: Column<ListedCampaign> = {
  heading: "Submitted",
  class: "detail moment",
  cell: ({ submitted }) => formatTime(submitted),
  sortKey: ({ submitted }) => submitted,
};

export const wordsOf = ({ id, name, owner, state }: ListedCampaign) =>
  `${id} ${name} ${owner} ${state}`;
