// The parts of proto/queue.proto that the dashboard reads.
import type { Int64 } from "../report";

export type CampaignState = "RUNNING" | "QUEUED" | "STOPPED" | "FINISHED" | "FAILED" | "CANCELLED";
export type NodeState = "IDLE" | "BUSY" | "DRAINING" | "DRAINED" | "TROUBLED" | "OFFLINE";

export interface ListedCampaign {
  id: string;
  name: string;
  owner: string;
  state: CampaignState;
  submitted: string;
}

export interface QueueEntry extends ListedCampaign {
  priority: number;
  admin_priority: number;
  queued_tasks: number;
  running_tasks: number;
  waiting: string;
  progress?: { phase: string; detail: string; seconds_left?: number };
  node_seconds: number;
}

export interface PastCampaign extends ListedCampaign {
  summary: string;
  ending: "KIND_UNSPECIFIED" | "VERDICT" | "BAD_INPUT" | "NOT_MEASURED" | "REGRESSION";
}

export interface HistoryEntry {
  number: number;
  name: string;
  owner: string;
  nights: number;
  last_night: string;
  regressions: number;
}

export interface Work {
  campaign: string;
  owner: string;
  title: string;
  cpu_count: number;
}

export interface NodeStatus {
  name: string;
  state: NodeState;
  note: string;
  node_class: string;
  cpu_model: string;
  cpus: string;
  cpu_count: number;
  labels: Record<string, string>;
  compilers: string[];
  serves: string;
  version: string;
  tasks: Work[];
}

export interface Overview {
  user: string;
  admin: boolean;
  version: string;
  queue: { campaigns: QueueEntry[] };
  nodes: { nodes: NodeStatus[] };
  past: PastCampaign[];
  counters: { blob_bytes: Int64; store_bytes: Int64; free_disk_bytes: Int64 };
  trouble: string;
  histories: HistoryEntry[];
}
