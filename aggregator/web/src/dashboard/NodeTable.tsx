import { SearchableTable } from "../components/SearchableTable";
import { Sentence } from "../components/Sentence";
import type { Column } from "../components/SortableTable";
import { ABSENT, counted, dotted, formatCount } from "../format";
import { groupedBy } from "../lists";
import type { NodeStatus, Overview, Work } from "./overview";
import { stateColumn } from "./states";

const MOST_CAMPAIGNS_SHOWN = 3;

const labelsOf = ({ labels }: NodeStatus) =>
  Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .sort();

function Chips({ words }: { words: string[] }) {
  if (words.length === 0) return <>{ABSENT}</>;
  return <span class="chips">{words.flatMap((word) => [<code>{word}</code>, " "])}</span>;
}

function CampaignWork({ campaign, tasks }: { campaign: string; tasks: Work[] }) {
  const cpus = tasks.reduce((sum, task) => sum + task.cpu_count, 0);
  const what = (tasks.length === 1 && tasks[0]?.title) || counted(tasks.length, "task");
  return (
    <div class="work">
      <p>{campaign}</p>
      <p class="detail">{dotted([tasks[0]?.owner, what, cpus > 0 && counted(cpus, "CPU")])}</p>
    </div>
  );
}

function Doing({ node }: { node: NodeStatus }) {
  const campaigns = groupedBy(node.tasks, (task) => task.campaign);
  const more = campaigns.length - MOST_CAMPAIGNS_SHOWN;
  return (
    <>
      {node.note && (
        <p class={node.state === "TROUBLED" ? "problem" : "muted"}>
          <Sentence text={node.note} />
        </p>
      )}
      {campaigns.slice(0, MOST_CAMPAIGNS_SHOWN).map(([campaign, tasks]) => (
        <CampaignWork campaign={campaign} tasks={tasks} />
      ))}
      {more > 0 && <p class="detail">and {counted(more, "more campaign")}</p>}
    </>
  );
}

function columnsFor({ version }: Overview): Column<NodeStatus>[] {
  return [
    {
      heading: "Node",
      class: "subject short",
      sortKey: (node) => node.name,
      cell: (node) => (
        <>
          <strong>{node.name}</strong>
          {node.serves !== "everybody" && <p class="detail">for {node.serves}</p>}
          {node.version !== version && <p class="detail">qaas {node.version}</p>}
        </>
      ),
    },
    { ...stateColumn, sortsAtFirst: true },
    { heading: "Work", class: "prose", cell: (node) => <Doing node={node} /> },
    {
      heading: "CPUs",
      class: "number",
      largestFirst: true,
      sortKey: (node) => node.cpu_count,
      cell: (node) => <span title={node.cpus}>{formatCount(node.cpu_count)}</span>,
    },
    {
      heading: "Class",
      class: "subject",
      sortKey: (node) => node.node_class,
      cell: (node) => (
        <>
          {node.node_class}
          <p class="detail">{node.cpu_model}</p>
        </>
      ),
    },
    { heading: "Labels", class: "words", cell: (node) => <Chips words={labelsOf(node)} /> },
    { heading: "Compilers", class: "words", cell: (node) => <Chips words={node.compilers} /> },
  ];
}

const SEARCH = {
  noun: "node",
  hint: "Filter by name, state, label or work",
  textOf: (node: NodeStatus) =>
    [
      [node.name, node.state, node.note, node.node_class, node.cpu_model, node.serves],
      labelsOf(node),
      node.compilers,
      node.tasks.map(({ campaign, owner }) => `${campaign} ${owner}`),
    ]
      .flat()
      .join(" "),
};

export function NodeTable({ overview }: { overview: Overview }) {
  const rows = overview.nodes.nodes;
  if (rows.length === 0) {
    return (
      <p class="panel empty">
        No node has connected. Start <code>qaas-agent</code> on each.
      </p>
    );
  }
  return (
    <SearchableTable label="Nodes" columns={columnsFor(overview)} rows={rows} search={SEARCH}>
      A campaign can ask for a name, a class or a label under <code>nodes.labels</code>.
    </SearchableTable>
  );
}
