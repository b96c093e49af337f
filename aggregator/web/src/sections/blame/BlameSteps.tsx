import type { Blame, BlameStep } from "../../blame";
import { SortableTable, type Column } from "../../components/SortableTable";
import { ABSENT } from "../../format";

export function BlameSteps({ blame: { steps, good, bad } }: { blame: Blame }) {
  const numberOf = (step: BlameStep) => steps.indexOf(step) + 1;
  const columns: Column<BlameStep>[] = [
    { heading: "#", class: "number", cell: numberOf, sortKey: numberOf },
    { heading: "Built as the bad variant", class: "program", cell: (step) => step.name },
    { heading: "Outcome", class: "program", cell: (step) => <strong>{step.outcome}</strong> },
    {
      heading: "First files",
      class: "name chips",
      cell: ({ files }) =>
        files.length > 0 ? files.map((file) => [<code>{file}</code>, " "]) : ABSENT,
    },
  ];
  return (
    <>
      <p class="lead">
        Each step is one build, with some files as <code>{bad}</code> and the rest as{" "}
        <code>{good}</code>.
      </p>
      <SortableTable label="Steps" columns={columns} rows={steps} />
    </>
  );
}
