import { useMemo } from "preact/hooks";
import { numberColumn } from "../../components/columns";
import { SortableTable, type Column } from "../../components/SortableTable";
import { ABSENT, formatCount, formatCpus, formatSeconds } from "../../format";
import { groupedBy } from "../../lists";
import type { RankRun } from "../../report";

type Row = RankRun & { rank: number };

function Masks({ thread_masks }: Row) {
  if (thread_masks.length === 0) return <>{ABSENT}</>;
  return (
    <span class="chips">
      {groupedBy(thread_masks, (mask) => mask).map(([mask, threads]) => [
        <code>
          {mask}
          {threads.length > 1 && <span class="muted"> ({threads.length} threads)</span>}
        </code>,
        " ",
      ])}
    </span>
  );
}

const COLUMNS: Column<Row>[] = [
  { heading: "CPUs given", class: "given", cell: (row) => <code>{formatCpus(row.cpus)}</code> },
  { heading: "Real masks of its threads", class: "name", cell: Masks },
  numberColumn("Wall time", (row) => row.seconds, formatSeconds),
  numberColumn("CPU time", (row) => row.cpu_seconds, formatSeconds),
];
const RANK: Column<Row> = {
  ...numberColumn<Row>("Rank", (row) => row.rank, formatCount),
  largestFirst: false,
};
const MPI_COLUMNS = [RANK, ...COLUMNS];
const NODES_COLUMNS: Column<Row>[] = [
  RANK,
  { heading: "Node", cell: (row) => row.node },
  ...COLUMNS,
];

export function RankTable({ ranks, mpi }: { ranks: RankRun[]; mpi: boolean }) {
  // New rows would turn the table back to its first page.
  const rows = useMemo(() => ranks.map((run, rank) => ({ ...run, rank })), [ranks]);
  const columns = ranks.some(({ node }) => node) ? NODES_COLUMNS : mpi ? MPI_COLUMNS : COLUMNS;
  return <SortableTable label="Thread masks" columns={columns} rows={rows} paged />;
}
