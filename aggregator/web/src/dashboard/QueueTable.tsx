import { numberColumn } from "../components/columns";
import { SearchableTable } from "../components/SearchableTable";
import { Sentence } from "../components/Sentence";
import type { Column } from "../components/SortableTable";
import { ABSENT, formatCount, formatDuration } from "../format";
import { nameColumn, ownerColumn, submittedColumn, wordsOf } from "./campaignColumns";
import type { Overview, QueueEntry } from "./overview";
import { stateColumn } from "./states";

/** As coarse as the estimate is. */
function roughly(seconds?: number): string {
  if (seconds === undefined) return ABSENT;
  if (seconds < 90) return `≈ ${Math.max(5, 5 * Math.round(seconds / 5))} s`;
  return seconds < 5400
    ? `≈ ${Math.round(seconds / 60)} min`
    : `≈ ${(seconds / 3600).toFixed(1)} h`;
}

/** The estimate is of work, and knows nothing of waiting. */
const secondsLeft = ({ state, progress }: QueueEntry) =>
  state === "RUNNING" ? progress?.seconds_left : undefined;

function Progress({ entry: { progress, waiting, state } }: { entry: QueueEntry }) {
  return (
    <>
      {progress?.phase && (
        <p>
          <strong>{progress.phase}</strong>
          {progress.detail && `: ${progress.detail}`}
        </p>
      )}
      {waiting && (
        <p class="muted">
          {state === "RUNNING" ? "More tasks wait: " : "Waiting: "}
          <Sentence text={waiting} />
        </p>
      )}
    </>
  );
}

const signed = (priority: number) => String(priority).replace("-", "−");

const tasksColumn: Column<QueueEntry> = {
  ...numberColumn<QueueEntry>("Tasks", (entry) => entry.running_tasks, formatCount),
  cell: ({ running_tasks, queued_tasks }) => (
    <>
      {formatCount(running_tasks)} running
      <p class="detail">{formatCount(queued_tasks)} queued</p>
    </>
  ),
};

const priorityColumn: Column<QueueEntry> = {
  heading: "Priority",
  class: "number",
  largestFirst: true,
  // The admin's goes first, and neither is beyond ±1000.
  sortKey: ({ priority, admin_priority }) => admin_priority * 10_000 + priority,
  cell: ({ priority, admin_priority }) => (
    <>
      {signed(priority)}
      {admin_priority !== 0 && <p class="detail">admin {signed(admin_priority)}</p>}
    </>
  ),
};

const SEARCH = {
  noun: "campaign",
  hint: "Filter by name, owner, state or reason",
  textOf: (entry: QueueEntry) =>
    `${wordsOf(entry)} ${entry.progress?.phase ?? ""} ${entry.waiting}`,
};

export function QueueTable({ overview }: { overview: Overview }) {
  const rows = overview.queue.campaigns;
  if (rows.length === 0) {
    return (
      <p class="panel empty">
        The queue is empty. <code>qaas submit</code> adds a campaign.
      </p>
    );
  }
  const columns: Column<QueueEntry>[] = [
    nameColumn(overview),
    ownerColumn,
    { ...stateColumn, sortsAtFirst: true },
    { heading: "Progress", class: "prose", cell: (entry) => <Progress entry={entry} /> },
    numberColumn("Time left", secondsLeft, roughly),
    tasksColumn,
    priorityColumn,
    numberColumn("Node time", (entry) => entry.node_seconds, formatDuration),
    submittedColumn,
  ];
  return (
    <SearchableTable label="Queue" columns={columns} rows={rows} search={SEARCH}>
      Everybody's campaigns in hand. Priorities and fair shares decide which goes next, not the
      order of these rows.
    </SearchableTable>
  );
}
