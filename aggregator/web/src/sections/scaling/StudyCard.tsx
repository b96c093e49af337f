import { Badge } from "../../components/Badge";
import { Figure } from "../../components/Figure";
import { Notes } from "../../components/Notes";
import { Sentence } from "../../components/Sentence";
import * as format from "../../format";
import type { Campaign } from "../../report";
import type { ScalingPoint, ScalingStudy } from "../../scaling";
import { EFFICIENT, findPoint, hasCurves, ignoredPoints, lawOf } from "../../studies";
import { medianText } from "./pointTexts";

const MOST_NAMED_POINTS = 6;

export function IgnoredBadge({ study }: { study: ScalingStudy }) {
  if (ignoredPoints(study).length === 0) return null;
  return <Badge tone="warn">{study.mpi ? "Rank or thread" : "Thread"} count ignored</Badge>;
}

function IgnoredWarning({ study }: { study: ScalingStudy }) {
  const ignored = ignoredPoints(study);
  if (ignored.length === 0) return null;
  const named = ignored.slice(0, MOST_NAMED_POINTS).map((point) => point.name);
  const unnamed = ignored.length - named.length;
  return (
    <p class="ignored" role="note">
      <strong>
        At {ignored.length} of {format.counted(study.points.length, "point")} the program
        {study.mode === "weak" && ", or the size of its work,"} took no notice of its{" "}
        {study.mpi ? "rank or thread" : "thread"} count.
      </strong>{" "}
      Their times say nothing of how it scales, so they have no speed-up and are on no curve:{" "}
      {named.join("; ")}
      {unnamed > 0 && `; and ${unnamed} more`}.
    </p>
  );
}

function KeyFigures({ campaign, study }: { campaign: Campaign; study: ScalingStudy }) {
  const { serial_fraction, serial_fraction_low: low, serial_fraction_high: high } = study;
  const interval = format.formatRange(format.formatSerialFraction, low, high);
  const layout = (label: string, point?: ScalingPoint) =>
    point && (
      <Figure
        class="layout"
        label={label}
        value={point.name}
        detail={format.dotted([
          medianText(campaign, point),
          point.speedup && format.formatLargeSpeedup(point.speedup.value),
          point.efficiency !== undefined && `${format.formatPercent(point.efficiency)} efficient`,
        ])}
      />
    );
  return (
    <dl class="figures">
      {serial_fraction !== undefined && (
        <Figure
          label={`Serial fraction, by ${lawOf(study)}`}
          value={format.formatSerialFraction(serial_fraction)}
          detail={interval ? `95% interval ${interval}` : "No interval"}
        />
      )}
      {layout("Fastest layout", findPoint(study, study.fastest))}
      {layout(
        `Largest that is ${format.formatShare(EFFICIENT)} efficient`,
        findPoint(study, study.largest_efficient),
      )}
    </dl>
  );
}

interface Props {
  campaign: Campaign;
  study: ScalingStudy;
  kind: string;
}

/** How one variant scales, and why not further. */
export function StudyCard({ campaign, study, kind }: Props) {
  const tone = hasCurves(study) && ignoredPoints(study).length === 0 ? "info" : "warn";
  return (
    <div id="study" class={`panel verdict study-card ${tone}`}>
      <Badge tone="info">{kind}</Badge> <IgnoredBadge study={study} />{" "}
      <strong>{study.variant}</strong>
      <p class="sentence">
        <Sentence text={study.summary} />
      </p>
      <IgnoredWarning study={study} />
      {hasCurves(study) && <KeyFigures campaign={campaign} study={study} />}
      {study.causes.length > 0 && (
        <div class="causes">
          <h4>Where the time is lost{study.explained && ` at ${study.explained}`}</h4>
          <Notes notes={study.causes} />
        </div>
      )}
      <Notes notes={study.notes} />
    </div>
  );
}
