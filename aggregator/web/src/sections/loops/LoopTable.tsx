import { useMemo } from "preact/hooks";
import { narrowColumn, numberColumn } from "../../components/columns";
import { FunctionName } from "../../components/FunctionName";
import { SearchableTable } from "../../components/SearchableTable";
import type { Column } from "../../components/SortableTable";
import * as format from "../../format";
import type { Loop } from "../../loop";
import { BOTTLENECKS, LEVELS, placeOf, WHAT_IFS } from "../../loopTerms";
import type { Profile } from "../../profile";
import { shareColumn } from "../profiles/columns";
import { useOpenLoop } from "./LoopVisits";
import { PlaceLink } from "./PlaceLink";

const widthOf = ({ vector_bits }: Loop) =>
  vector_bits === undefined ? "" : format.formatVectorWidth(vector_bits);
const bottleneckOf = (loop: Loop) => BOTTLENECKS[loop.bottleneck];

const searchText = (loop: Loop) =>
  [
    placeOf(loop),
    loop.function,
    loop.source_function,
    loop.module,
    LEVELS[loop.level],
    widthOf(loop),
    bottleneckOf(loop),
  ].join(" ");

/** A loop that could not be analysed has no issues either, which is not 0 points. */
function pointsOf({ issues, problem }: Loop): number | undefined {
  if (problem && issues.length === 0) return undefined;
  return issues.reduce((sum, issue) => sum + issue.points, 0);
}

function figureColumn(
  heading: string,
  value: (loop: Loop) => number | undefined,
  formatter: (value?: number) => string,
  detailOf?: (loop: Loop) => string,
): Column<Loop> {
  return {
    ...narrowColumn(heading, value, formatter),
    cell: (loop) => (
      <>
        {formatter(value(loop))}
        {detailOf && <div class="detail">{detailOf(loop)}</div>}
      </>
    ),
  };
}

function WhatIfFigure({ speedup }: { speedup?: number }) {
  const text = format.formatLoopSpeedup(speedup);
  return <span class={speedup === undefined || text === "1.00×" ? "muted" : "faster"}>{text}</span>;
}

const WHAT_IF_COLUMNS = WHAT_IFS.map(({ key, name, change }) => ({
  ...numberColumn<Loop>(
    <span title={change}>{name}</span>,
    (loop) => loop.what_if?.[key],
    (speedup) => <WhatIfFigure speedup={speedup} />,
  ),
  class: "number wraps what-if",
}));

function columnsOf(profile: Profile): Column<Loop>[] {
  return [
    {
      heading: "Loop",
      class: "name",
      cell: (loop) => (
        <>
          <PlaceLink place={placeOf(loop)} to={{ profile, loop }} room={28} />{" "}
          <span class="detail level">{LEVELS[loop.level]}</span>
          <div class="detail">
            <FunctionName name={loop.function} />
          </div>
          {loop.problem && <div class="detail problem">Figures are absent: {loop.problem}.</div>}
        </>
      ),
      sortKey: placeOf,
    },
    shareColumn((loop) => `var(--category-${loop.user_code ? "binary" : "others"})`),
    figureColumn("Vector ratio", (loop) => loop.vectorisation_ratio, format.formatPercent),
    figureColumn("Length use", (loop) => loop.vector_length_use, format.formatPercent, widthOf),
    figureColumn("Paths", (loop) => loop.paths, format.formatPaths),
    figureColumn("Cycles, bottleneck", (loop) => loop.cycles, format.formatCycles, bottleneckOf),
    ...WHAT_IF_COLUMNS,
    figureColumn("Issue points", pointsOf, format.formatCount),
  ];
}

export function LoopTable({ profile }: { profile: Profile }) {
  const open = useOpenLoop(profile);
  // New columns would turn the table back to its first page.
  const columns = useMemo(() => columnsOf(profile), [profile]);
  return (
    <SearchableTable
      label="Loops"
      search={{ noun: "loop", hint: "Filter by file, name or level", textOf: searchText }}
      columns={columns}
      rows={profile.loops}
      rowClass={(loop) => (loop === open ? "open" : "")}
      paged
    >
      Each loop of machine code, without the loops in it and its calls. Cycles are for one
      iteration. The shaded columns are what-ifs: how much faster the loop would run after that
      change. Follow a link for a loop's detail.
    </SearchableTable>
  );
}
