import { ExplanationRow } from "../../components/ExplanationRow";
import { useFirstRows } from "../../components/useFirstRows";
import type { ScalingStudy } from "../../scaling";
import { ignoredPoints, kindOfStudy } from "../../studies";
import { IgnoredBadge } from "./StudyCard";

/** The gist of every study, for the top of the page. The section below shows one at a time. */
export function ScalingSummaries({ studies }: { studies: ScalingStudy[] }) {
  const { shown, control } = useFirstRows(studies, {
    most: 4,
    isPinned: (study) => ignoredPoints(study).length > 0,
  });
  if (shown.length === 0) return null;
  return (
    <section id="how-it-scales" class="panel explanations" aria-label="How it scales">
      <h2>How it scales</h2>
      {shown.map((study) => (
        <ExplanationRow
          subject={study.variant}
          detail={kindOfStudy(study, studies)}
          badge={<IgnoredBadge study={study} />}
          sentences={[study.summary, ...study.causes.slice(0, 1)]}
        />
      ))}
      {control}
    </section>
  );
}
