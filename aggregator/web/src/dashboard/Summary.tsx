import { Figure } from "../components/Figure";
import { formatBytes, formatCount } from "../format";
import type { NodeState, NodeStatus, Overview } from "./overview";

function total<Item>(items: Item[], count: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + count(item), 0);
}

const STATES: NodeState[] = ["BUSY", "IDLE", "DRAINING", "DRAINED", "TROUBLED", "OFFLINE"];

function nodesByState(nodes: NodeStatus[]): string {
  return STATES.flatMap((state) => {
    const count = nodes.filter((node) => node.state === state).length;
    return count > 0 ? `${formatCount(count)}\u00a0${state.toLowerCase()}` : [];
  }).join(", ");
}

export function Summary({ overview }: { overview: Overview }) {
  const { campaigns } = overview.queue;
  const { nodes } = overview.nodes;
  const { blob_bytes, store_bytes, free_disk_bytes } = overview.counters;
  const running = campaigns.filter((entry) => entry.state === "RUNNING").length;
  const connected = nodes.filter((node) => node.state !== "OFFLINE");
  const held = total(connected, (node) => total(node.tasks, (task) => task.cpu_count));
  return (
    <dl class="panel figures" id="summary">
      <Figure
        label="Campaigns running"
        value={formatCount(running)}
        detail={`${formatCount(campaigns.length - running)} queued`}
      />
      <Figure
        label="Tasks running"
        value={formatCount(total(campaigns, (entry) => entry.running_tasks))}
        detail={`${formatCount(total(campaigns, (entry) => entry.queued_tasks))} queued`}
      />
      <Figure
        label="Nodes connected"
        value={formatCount(connected.length)}
        detail={nodesByState(nodes)}
      />
      <Figure
        label="CPUs held by tasks"
        value={formatCount(held)}
        detail={`of ${formatCount(total(connected, (node) => node.cpu_count))} connected`}
      />
      <Figure
        label="Stored"
        value={formatBytes(Number(blob_bytes) + Number(store_bytes))}
        detail={`${formatBytes(free_disk_bytes)} free`}
      />
    </dl>
  );
}
