import { useContext } from "preact/hooks";
import { Badge, type Tone } from "../../components/Badge";
import { SearchableTable } from "../../components/SearchableTable";
import { Sentence } from "../../components/Sentence";
import type { Column } from "../../components/SortableTable";
import { LinksContext } from "../../links";
import type { Program } from "../../sweep";

/** By their codes in proto/outcome.h. */
const EXITS: [Tone, string][] = [
  ["good", "verdict"],
  ["bad", "regression"],
  ["bad", "bad input"],
  ["warn", "not measured"],
];

const exitOf = ({ exit_code }: Program): [Tone, string] => EXITS[exit_code] ?? ["bad", "failed"];

function ExitBadge(program: Program) {
  const [tone, word] = exitOf(program);
  return (
    <Badge tone={tone}>
      {program.exit_code}: {word}
    </Badge>
  );
}

const SEARCH = {
  noun: "program",
  hint: "Filter by name or outcome",
  textOf: (program: Program) => `${program.name} ${exitOf(program)[1]} ${program.summary}`,
};

export function ProgramTable({ programs }: { programs: Program[] }) {
  const { toProgram } = useContext(LinksContext);
  const columns: Column<Program>[] = [
    {
      heading: "Program",
      class: "program",
      cell: (program) => <strong>{toProgram(program)}</strong>,
    },
    { heading: "Exit code", cell: ExitBadge, sortKey: (p) => p.exit_code, largestFirst: true },
    { heading: "Outcome", class: "name", cell: ({ summary }) => <Sentence text={summary} /> },
  ];
  return (
    <SearchableTable label="Programs" columns={columns} rows={programs} search={SEARCH}>
      A name leads to that program's own report, where it has one.
    </SearchableTable>
  );
}
