import type { Status } from "../report";
import type { PointStatus } from "../scaling";
import { Badge, type Tone } from "./Badge";

const STATUSES: Partial<Record<Status | PointStatus, [Tone, string]>> = {
  WRONG_OUTPUT: ["bad", "Wrong output"],
  BUILD_FAILED: ["warn", "Build failed"],
  RUN_FAILED: ["bad", "Run failed"],
  TIMED_OUT: ["warn", "Timed out"],
  SKIPPED: ["plain", "Skipped"],
  IGNORED: ["warn", "Count ignored"],
};

export function markOfStatus(status: Status | PointStatus): [Tone, string] {
  return STATUSES[status] ?? ["plain", "Not measured"];
}

/** Why a variant or a point has no speed-up. */
export function StatusBadge({ status }: { status: Status | PointStatus }) {
  const [tone, word] = markOfStatus(status);
  return <Badge tone={tone}>{word}</Badge>;
}
