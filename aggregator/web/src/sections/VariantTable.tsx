import { Badge } from "../components/Badge";
import { Flags } from "../components/Flags";
import { SearchableTable } from "../components/SearchableTable";
import type { Column } from "../components/SortableTable";
import * as format from "../format";
import { figureOf } from "../profile";
import { speedupText, type Entrant } from "../ranking";
import type { Campaign, MetricInfo } from "../report";

function NameCell({ variant, winner, sameCode }: Entrant) {
  return (
    <>
      <strong>{variant.name}</strong> {winner && <Badge tone="good">winner</Badge>}{" "}
      {variant.relaxed_math && <Badge tone="warn">relaxed math</Badge>}
      <div class="detail">
        {variant.flags ? <Flags line={variant.flags} /> : "The project's own flags"}
      </div>
      {sameCode.length > 0 && <div class="detail">Same code: {sameCode.join(", ")}</div>}
      {variant.notes.map((note) => (
        <div class="detail">{note}</div>
      ))}
    </>
  );
}

function EvidenceCell({ variant, evidence }: Entrant) {
  if (evidence === undefined) return <>{format.ABSENT}</>;
  return (
    <>
      {evidence}
      {evidence !== "baseline" && <div class="detail">{format.counted(variant.pairs, "pair")}</div>}
    </>
  );
}

function metricColumn(metric: MetricInfo, index: number): Column<Entrant> {
  const value = ({ variant }: Entrant) =>
    index === 0 ? variant.metric : figureOf(variant.metrics, metric.name);
  return {
    heading: format.metricLabel(metric),
    class: "number",
    cell: (entrant) => format.formatNumber(value(entrant)),
    sortKey: value,
    largestFirst: metric.higher_is_better,
  };
}

function columnsOf(campaign: Campaign): Column<Entrant>[] {
  return [
    { heading: "#", class: "number", cell: (e) => e.rank, sortKey: (e) => e.rank },
    { heading: "Variant", class: "name", cell: NameCell, sortKey: (e) => e.variant.name },
    {
      heading: "Speed-up",
      class: "number speedup",
      cell: speedupText,
      sortKey: (e) => e.speedup?.value,
      largestFirst: true,
    },
    { heading: "95% interval", class: "number", cell: (e) => format.formatInterval(e.speedup) },
    { heading: "Evidence", cell: EvidenceCell, sortKey: (e) => e.evidence },
    ...campaign.metrics.map(metricColumn),
    {
      heading: "Time",
      class: "number",
      cell: (e) => format.formatSeconds(e.variant.seconds),
      sortKey: (e) => e.variant.seconds,
    },
    {
      heading: "Compiler",
      cell: ({ variant }) => (
        <>
          {variant.compiler}
          <div class="detail">{variant.compiler_version}</div>
        </>
      ),
      sortKey: (e) => format.compilerLabel(e.variant),
    },
    {
      heading: "Build",
      class: "number",
      cell: ({ variant }) => (
        <>
          {format.formatDuration(variant.build_seconds)}
          {variant.cached_compiles > 0 && (
            <div class="detail">{variant.cached_compiles} cached</div>
          )}
        </>
      ),
      sortKey: (e) => e.variant.build_seconds,
    },
    {
      heading: "Code",
      class: "number",
      cell: (e) => format.formatBytes(e.variant.code_bytes),
      sortKey: ({ variant: { code_bytes } }) => (code_bytes ? Number(code_bytes) : undefined),
    },
  ];
}

function searchText({ variant, sameCode }: Entrant): string {
  return [variant.name, variant.compiler, variant.flags, ...sameCode].join(" ");
}

export function VariantTable({ campaign, entrants }: { campaign: Campaign; entrants: Entrant[] }) {
  const [metric] = campaign.metrics;
  return (
    <SearchableTable
      label="Ranked variants"
      search={{ noun: "variant", hint: "Filter by name or flag", textOf: searchText }}
      columns={columnsOf(campaign)}
      rows={entrants}
      rowClass={(e) => `${e.evidence ?? ""} ${e.winner ? "winner" : ""}`}
      isPinned={(e) => e.pinned}
    >
      Ranked by {metric?.name ?? "wall time"}; {format.direction(metric)}. A speed-up compares runs
      of the same round, so it need not equal the ratio of two medians.
    </SearchableTable>
  );
}
