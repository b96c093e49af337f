import { colourOf, type Category } from "../../categories";
import { narrowColumn } from "../../components/columns";
import { fullName, FunctionName } from "../../components/FunctionName";
import { SearchableTable } from "../../components/SearchableTable";
import type { Column } from "../../components/SortableTable";
import { formatCount, formatFinePercent, formatPlace, formatSampledSeconds } from "../../format";
import type { FunctionProfile, HotLine } from "../../profile";
import { categoryColumn, functionColumn, shareColumn } from "./columns";

const searchText = (f: FunctionProfile) => [f.name, f.module, formatPlace(f), f.category].join(" ");

function HotLines({ lines }: { lines: HotLine[] }) {
  return (
    <div class="hot-lines">
      <p class="detail">Its hottest lines, with their shares of all CPU time</p>
      {lines.map((line) => (
        <p>
          <span class="number">{formatFinePercent(line.share)}</span>
          <span>
            <code>{formatPlace(line) || "Unknown line"}</code>
            {line.inlined && (
              <span class="muted">
                {" "}
                inlined from <FunctionName name={line.inlined} />
              </span>
            )}
          </span>
        </p>
      ))}
    </div>
  );
}

function expansion({ name, lines }: FunctionProfile) {
  const parts = [fullName(name), lines.length > 0 && <HotLines lines={lines} />];
  return parts.some(Boolean) && parts;
}

const DEVIATION_COLUMNS: Column<FunctionProfile>[] = [
  narrowColumn("Share deviation", (f) => f.share_deviation, formatFinePercent),
  narrowColumn("Time deviation", (f) => f.seconds_deviation, formatSampledSeconds),
];

function columnsOf(categories: Category[]): Column<FunctionProfile>[] {
  return [
    functionColumn((f) => f.name),
    shareColumn((f) => colourOf(categories, f.category)),
    narrowColumn("Wall time", (f) => f.seconds, formatSampledSeconds),
    categoryColumn(categories),
    narrowColumn("Busiest thread", (f) => f.max_thread_seconds, formatSampledSeconds),
    narrowColumn("Threads", (f) => f.threads || undefined, formatCount),
  ];
}

export function FunctionTable(props: { functions: FunctionProfile[]; categories: Category[] }) {
  const { functions, categories } = props;
  const deviates = functions.some((f) => (f.share_deviation ?? f.seconds_deviation) !== undefined);
  return (
    <SearchableTable
      label="Functions"
      search={{ noun: "function", hint: "Filter by name, file or category", textOf: searchText }}
      columns={[...columnsOf(categories), ...(deviates ? DEVIATION_COLUMNS : [])]}
      rows={functions}
      expansion={expansion}
      paged
    >
      A function's share of all threads' CPU time and its part of wall time, with the code that was
      inlined into it but without its calls.
      {deviates && " The standard deviations are over the threads that ran it."} Expand a row for
      its hottest lines.
    </SearchableTable>
  );
}
