// Blame of proto/report.proto.
import type { Estimate } from "./report";

export interface BlameStep {
  name: string;
  outcome: string;
  files: string[];
}

export interface Blame {
  files: string[];
  good: string;
  bad: string;
  symptom: "SYMPTOM_UNSPECIFIED" | "FAILS" | "SLOWER";
  cause: "CAUSE_UNSPECIFIED" | "FILES" | "LINK" | "SPREAD" | "SETTINGS";
  summary: string;
  notes: string[];
  slowdown?: Estimate;
  cause_slowdown?: Estimate;
  confirmed: boolean;
  file_count: number;
  steps: BlameStep[];
}
