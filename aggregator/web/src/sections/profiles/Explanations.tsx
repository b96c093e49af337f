import { Badge } from "../../components/Badge";
import { Sentence } from "../../components/Sentence";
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
        <div class="explanation">
          <div>
            <strong>{variant}</strong>
            <div class="detail">against {against}</div>
            {runs_other_code && <Badge tone="warn">runs other code</Badge>}
          </div>
          <div>
            {sentences.map((text) => (
              <p>
                <Sentence text={text} />
              </p>
            ))}
          </div>
        </div>
      ))}
      {control}
    </section>
  );
}
