import { Badge } from "../../components/Badge";
import { Figure } from "../../components/Figure";
import { Notes } from "../../components/Notes";
import { Sentence } from "../../components/Sentence";
import * as format from "../../format";
import type { Profile, Sampling } from "../../profile";
import { flawOf, isEmpty } from "../../profiled";
import { SamplesFigure } from "./SamplesFigure";

const SAMPLERS: Record<Sampling["sampler"], string> = {
  SAMPLER_UNSPECIFIED: "None",
  PERF_EVENT: "perf_event",
  TIMER: "Timer",
};
const MOST_SUBJECT_LETTERS = 200;

function SamplingFigures({ sampling }: { sampling: Sampling }) {
  const { sampler, period_seconds } = sampling;
  return (
    <>
      <SamplesFigure sampling={sampling} />
      <Figure
        label="Sampler"
        value={SAMPLERS[sampler]}
        detail={period_seconds ? `Every ${format.formatPeriod(period_seconds)} of CPU time` : ""}
      />
    </>
  );
}

function RunFigures({ profile }: { profile: Profile }) {
  const { metrics: { total_seconds, cpu_seconds } = {}, thread_count, process_count } = profile;
  const skipped = profile.sampling?.start_seconds;
  return (
    <>
      {total_seconds !== undefined && (
        <Figure
          label="Wall time"
          value={format.formatSeconds(total_seconds)}
          detail={skipped ? `Without the first ${format.formatPeriod(skipped)}` : ""}
        />
      )}
      {cpu_seconds !== undefined && (
        <Figure
          label="CPU time"
          value={format.formatSeconds(cpu_seconds)}
          detail="Of all threads"
        />
      )}
      {thread_count > 0 && (
        <Figure
          label="Threads observed"
          value={format.formatCount(thread_count)}
          detail={`In ${format.counted(process_count, "process", "processes")}`}
        />
      )}
    </>
  );
}

/** What was profiled, how, and how far it can be trusted. */
export function ProfileCard({ profile, subject }: { profile: Profile; subject: string }) {
  const { sampling, partial, notes } = profile;
  const tone = flawOf(profile) ? "warn" : "info";
  return (
    <div id="sampling" class={`panel verdict profile-card ${tone}`}>
      <Badge tone={tone}>
        {partial ? "Partial profile" : isEmpty(profile) ? "Empty profile" : "Profile"}
      </Badge>
      <p class="sentence">
        <code>{format.shorten(subject, MOST_SUBJECT_LETTERS)}</code>
      </p>
      <Notes notes={notes} />
      <dl class="figures">
        <RunFigures profile={profile} />
        {sampling && <SamplingFigures sampling={sampling} />}
      </dl>
      {sampling?.description && (
        <p class="more muted">
          <Sentence text={sampling.description} />
        </p>
      )}
    </div>
  );
}
