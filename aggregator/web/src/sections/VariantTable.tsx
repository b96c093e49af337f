import { Badge } from "../components/Badge";
import { intervalColumn } from "../components/columns";
import { Details } from "../components/Details";
import { Flags } from "../components/Flags";
import { SearchableTable } from "../components/SearchableTable";
import type { Column } from "../components/SortableTable";
import { VariantName } from "../components/VariantName";
import * as format from "../format";
import { figureOf } from "../profile";
import { speedupText, type Entrant } from "../ranking";
import type { Campaign, MetricInfo } from "../report";

// In "-O3; PGO; src/a.c: clang -O2", the space before each file's rule.
const BEFORE_FILE_RULE = /(?<=;) (?=[^;]+: )/;

function nameCell({ variant, winner, sameCode }: Entrant, searched: boolean) {
  const lines = searched ? variant.flags.split(BEFORE_FILE_RULE) : [variant.flags];
  return (
    <>
      <strong>{searched ? <VariantName name={variant.name} /> : variant.name}</strong>{" "}
      {winner && <Badge tone="good">winner</Badge>}{" "}
      {variant.relaxed_math && <Badge tone="warn">relaxed math</Badge>}
      {lines.map((line) => (
        <div class="detail">{line ? <Flags line={line} /> : "The project's own flags"}</div>
      ))}
      {sameCode.length > 0 && <div class="detail">Same code: {sameCode.join(", ")}</div>}
      <Details sentences={variant.notes} />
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

function columnsOf(campaign: Campaign, searched: boolean): Column<Entrant>[] {
  return [
    { heading: "#", class: "number", cell: (e) => e.rank, sortKey: (e) => e.rank },
    {
      heading: "Variant",
      class: "name",
      cell: (e) => nameCell(e, searched),
      sortKey: (e) => e.variant.name,
    },
    {
      heading: "Speed-up",
      class: "number speedup",
      cell: speedupText,
      sortKey: (e) => e.speedup?.value,
      largestFirst: true,
    },
    intervalColumn((e) => e.speedup),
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

interface Props {
  campaign: Campaign;
  entrants: Entrant[];
  /** Then names are long, and files may have flags of their own. */
  searched: boolean;
}

export function VariantTable({ campaign, entrants, searched }: Props) {
  const [metric] = campaign.metrics;
  return (
    <SearchableTable
      label="Ranked variants"
      search={{ noun: "variant", hint: "Filter by name or flag", textOf: searchText }}
      columns={columnsOf(campaign, searched)}
      rows={entrants}
      rowClass={(e) => `${e.evidence ?? ""} ${e.winner ? "winner" : ""}`}
      isPinned={(e) => e.pinned}
    >
      Ranked by {metric?.name ?? "wall time"}; {format.direction(metric)}. A speed-up compares runs
      of the same round, so it need not equal the ratio of two medians.
    </SearchableTable>
  );
}
