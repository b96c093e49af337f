import type { Outcome } from "../night";
import { markOfOutcome } from "../outcomes";
import { Badge } from "./Badge";

/** What a night says of a series. */
export function OutcomeBadge({ outcome }: { outcome: Outcome }) {
  const [tone, word] = markOfOutcome(outcome);
  return <Badge tone={tone}>{word}</Badge>;
}
