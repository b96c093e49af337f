import { Badge } from "../../components/Badge";
import { ExplanationRow } from "../../components/ExplanationRow";
import { useFirstRows } from "../../components/useFirstRows";
import { orderedExplanations } from "../../profiled";
import type { Report } from "../../report";

export function Explanations({ report }: { report: Report }) {
  const explanations = orderedExplanations(report);
  const { shown, control } = useFirstRows(explanations, { most: 3, plural: "variants" });
  if (shown.length === 0) return null;
  return (
    <section id="why" class="panel explanations" aria-label="Why the variants differ">
      <h2>Why the variants differ</h2>
      {shown.map(({ variant, against, sentences, runs_other_code }) => (
        <ExplanationRow
          subject={variant}
          detail={`against ${against}`}
          badge={runs_other_code && <Badge tone="warn">runs other code</Badge>}
          sentences={sentences}
        />
      ))}
      {control}
    </section>
  );
}
