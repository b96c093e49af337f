import { presentIn, shareOf, type Category } from "../../categories";
import { numberColumn } from "../../components/columns";
import { Legend } from "../../components/Legend";
import { SearchableTable } from "../../components/SearchableTable";
import type { Column } from "../../components/SortableTable";
import { StepPlot } from "../../components/StepPlot";
import { PAGE_ROWS } from "../../components/usePages";
import { formatCount, formatPercent, formatSampledSeconds } from "../../format";
import type { Worker } from "../../profile";
import { CategoryBar } from "./CategoryBar";
import { largestCategoryColumns } from "./columns";

const LEAST_BUSY_SHARE = 0.02;

interface LabelledWorker extends Worker {
  label: string;
  detail: string;
  rank?: number;
  /** Shown when its row is expanded. */
  more?: string;
}

/** A profile's nodes, its processes or its threads. */
export interface Level {
  noun: string;
  plural: string;
  /** Of all that were observed, listed or not. */
  count: number;
  workers: LabelledWorker[];
}

interface Props {
  level: Level;
  categories: Category[];
}

const searchText = ({ label, detail }: LabelledWorker) => `${label} ${detail}`;

const RANK_COLUMN: Column<LabelledWorker> = {
  ...numberColumn<LabelledWorker>("Rank", (w) => w.rank, formatCount),
  largestFirst: false,
};

function Overview({ level: { plural, workers }, categories }: Props) {
  return (
    <StepPlot
      description={`CPU time of the ${plural}, by category`}
      layers={categories.map(({ key, colour }) => ({
        label: key,
        colour,
        values: workers.map((w) => w.active_seconds * (shareOf(w.categories, key) ?? 0)),
      }))}
      step={1}
      xLabel={`${formatCount(workers.length)} ${plural}, the busiest first`}
      yLabel="CPU time (s)"
    />
  );
}

function columnsOf({ level: { noun, workers }, categories }: Props): Column<LabelledWorker>[] {
  const longest = workers.reduce((most, w) => Math.max(most, w.active_seconds), 0) || 1;
  // Helper threads of MPI hardly run, and their shares must not choose the columns.
  const busy = workers.filter((w) => w.active_seconds >= LEAST_BUSY_SHARE * longest);
  return [
    {
      heading: <span class="capital">{noun}</span>,
      class: "worker",
      cell: ({ label, detail }) => (
        <>
          {label} <span class="detail">{detail}</span>
        </>
      ),
      sortKey: (w) => w.label,
    },
    ...(workers.some((w) => w.rank !== undefined) ? [RANK_COLUMN] : []),
    {
      ...numberColumn("CPU time", (w) => w.active_seconds, formatSampledSeconds),
      sortsAtFirst: true,
    },
    {
      heading: "By category",
      class: "bar",
      cell: (w) => (
        <CategoryBar
          categories={categories}
          shares={w.categories}
          length={w.active_seconds / longest}
        />
      ),
    },
    ...largestCategoryColumns(categories, busy, (w) => w.categories),
  ];
}

function AllShares({ worker, categories }: { worker: LabelledWorker; categories: Category[] }) {
  return (
    <>
      <Legend
        entries={presentIn(categories, [worker.categories]).map(({ key, colour }) => [
          { colour },
          `${key} ${formatPercent(shareOf(worker.categories, key))}`,
        ])}
      />
      {worker.more && <p class="detail">{worker.more}</p>}
    </>
  );
}

export function WorkerTable({ level, categories: all }: Props) {
  const { noun, plural, count, workers } = level;
  const categories = presentIn(
    all,
    workers.map((worker) => worker.categories),
  );
  return (
    <>
      {workers.length > PAGE_ROWS && categories.length > 0 && (
        <Overview level={level} categories={categories} />
      )}
      <SearchableTable
        label={`Categories by ${noun}`}
        search={{ noun, hint: "Filter by id or name", textOf: searchText }}
        columns={columnsOf({ level, categories })}
        rows={workers}
        expansion={(worker) => <AllShares worker={worker} categories={categories} />}
        paged
      >
        {count > workers.length &&
          `The busiest ${formatCount(workers.length)} of ${formatCount(count)} ${plural} are listed. `}
        Percentages are parts of the {noun}'s own CPU time. Expand a row for all of its categories.
      </SearchableTable>
    </>
  );
}
