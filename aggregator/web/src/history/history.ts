// SeriesHistory of proto/series.proto, without its empty and false fields.
import type { Outcome } from "../night";
import type { Estimate, Int64 } from "../report";

export interface Point {
  campaign_id: string;
  submitted: string;
  outcome: Outcome;
  level?: Estimate;
  slowdown?: Estimate;
  seconds?: number;
  metric?: number;
  build_cpu_seconds?: number;
  code_bytes?: Int64;
  /** These three are only in the first point, and where they change. They may be empty. */
  compiler?: string;
  source?: string;
  flags?: string;
  became_reference?: boolean;
  machine_change?: number;
}

export interface HistorySeries {
  workload?: string;
  variant: string;
  node_class: string;
  cpu_model?: string;
  threshold: number;
  metric?: string;
  points: Point[];
}

export interface SeriesHistory {
  name: string;
  series?: HistorySeries[];
}
