import { Badge } from "../../components/Badge";
import { Figure } from "../../components/Figure";
import { Notes } from "../../components/Notes";
import { Sentence } from "../../components/Sentence";
import { markOfStatus, StatusBadge } from "../../components/StatusBadge";
import * as format from "../../format";
import { distinct } from "../../lists";
import { flawOf } from "../../profiled";
import type { Campaign } from "../../report";
import type { ScalingPoint, ScalingStudy } from "../../scaling";
import { formatVars } from "../../shell";
import { hasCurves } from "../../studies";
import { SamplesFigure } from "../profiles/SamplesFigure";
import { efficiencyRange, speedupRange } from "./pointTexts";

interface Props {
  campaign: Campaign;
  study: ScalingStudy;
  point: ScalingPoint;
}

function PointFigures({ campaign, study, point }: Props) {
  const { seconds, metric, speedup, efficiency, mpi_floor_seconds: floor, profile } = point;
  const [ranked] = campaign.metrics;
  const interval = (range?: string) => {
    if (point.name === study.reference) return "The reference point";
    return range ? `95% interval ${range}` : "No interval";
  };
  return (
    <dl class="figures">
      <Figure
        label="Time"
        value={format.formatSeconds(seconds)}
        detail={floor === undefined ? "" : `MPI floor ${format.formatSeconds(floor)}`}
      />
      {ranked && metric !== undefined && (
        <Figure label={ranked.name} value={format.formatNumber(metric)} detail={ranked.unit} />
      )}
      {speedup && hasCurves(study) && (
        <>
          <Figure
            label="Speed-up"
            value={format.formatLargeSpeedup(speedup.value)}
            detail={interval(speedupRange(point))}
          />
          <Figure
            label="Efficiency"
            value={format.formatPercent(efficiency)}
            detail={interval(efficiencyRange(point))}
          />
        </>
      )}
      {profile?.sampling && <SamplesFigure sampling={profile.sampling} />}
    </dl>
  );
}

/** The point that the sections after it are about. */
export function PointCard(props: Props) {
  const { name, status, reason, log_tail, vars, seconds, notes, profile } = props.point;
  const flaw = profile && flawOf(profile);
  const [tone] = status === "OK" ? [flaw ? "warn" : "info"] : markOfStatus(status);
  const variables = formatVars(vars);
  return (
    <>
      <p class="lead on-screen">Choose another in the bar above, or by its link in a table.</p>
      <div class={`panel verdict profile-card point-card ${tone}`}>
        {status !== "OK" && <StatusBadge status={status} />}{" "}
        {flaw && <Badge tone="warn">{flaw} profile</Badge>}
        <p class="sentence">{name}</p>
        {variables && (
          <p class="recipe">
            <code>{variables}</code>
          </p>
        )}
        {reason && (
          <p class="recipe">
            <Sentence text={reason} />
          </p>
        )}
        {log_tail && <pre>{log_tail}</pre>}
        <Notes notes={distinct([...notes, ...(profile?.notes ?? [])])} />
        {seconds !== undefined && <PointFigures {...props} />}
        {seconds !== undefined && !profile && (
          <p class="more muted">
            It has no profile, so its functions, loops and checks are not known.
          </p>
        )}
      </div>
    </>
  );
}
