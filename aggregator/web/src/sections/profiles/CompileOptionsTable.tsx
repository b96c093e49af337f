import { Badge } from "../../components/Badge";
import { Flags } from "../../components/Flags";
import { SearchableTable } from "../../components/SearchableTable";
import type { Column } from "../../components/SortableTable";
import { dotted } from "../../format";
import type { CompileOptions } from "../../profile";
import { shareColumn } from "./columns";

/** GCC records -march=native as a hundred flags or more. */
const MOST_FLAGS = 10;

const searchText = ({ file, module, compiler, flags }: CompileOptions) =>
  [file, module, compiler, ...flags].join(" ");

function FileCell({ file, module, compiler, flags_known, flags }: CompileOptions) {
  return (
    <>
      {file ? <code>{file}</code> : <em>Code without debug information</em>}{" "}
      <span class="detail">{dotted([module, compiler])}</span>
      <div class="detail">
        {!flags_known && "Its flags were not recorded"}
        {flags_known && flags.length === 0 && "No flags"}
        {flags.length > 0 && <Flags line={flags.slice(0, MOST_FLAGS).join(" ")} />}
        {flags.length > MOST_FLAGS && ` and ${flags.length - MOST_FLAGS} more`}
      </div>
    </>
  );
}

function MissingCell({ missing, flags_known }: CompileOptions) {
  if (missing.length > 0) return missing.map((flag) => [<Badge tone="warn">{flag}</Badge>, " "]);
  return <span class="muted">{flags_known ? "Nothing" : "Not known"}</span>;
}

const COLUMNS: Column<CompileOptions>[] = [
  { heading: "Source file", class: "name", cell: FileCell, sortKey: (options) => options.file },
  shareColumn(() => "var(--category-binary)"),
  {
    heading: "Missing",
    class: "missing",
    cell: MissingCell,
    sortKey: (options) => options.missing.length,
    largestFirst: true,
  },
];

export function CompileOptionsTable({ options }: { options: CompileOptions[] }) {
  return (
    <SearchableTable
      label="Compile options"
      search={{ noun: "file", hint: "Filter by file or flag", textOf: searchText }}
      columns={COLUMNS}
      rows={options}
      expansion={({ flags }) => flags.length > MOST_FLAGS && <Flags line={flags.join(" ")} />}
      paged
    >
      How the sampled source files were compiled. Each should have debug information, at least{" "}
      <Flags line="-O2" />, a target CPU and, under GCC, loop unrolling.
    </SearchableTable>
  );
}
