import { Advice } from "../../components/Advice";
import { FunctionName } from "../../components/FunctionName";
import { Sentence } from "../../components/Sentence";
import { formatLoopSpeedup, formatPlace } from "../../format";
import { distinct } from "../../lists";
import type { Recommendation } from "../../loop";
import { findLoop } from "../../loopAddress";
import { placeOf } from "../../loopTerms";
import { findProfile, loneProfileOf } from "../../profiled";
import type { Report } from "../../report";
import { PlaceLink } from "./PlaceLink";

function Step({ step, report }: { step: Recommendation; report: Report }) {
  const target = findLoop(findProfile(report.profiles, step.variant), step.loop);
  const place = formatPlace(step) || (target ? placeOf(target.loop) : "A loop");
  return (
    <li class="explanation">
      <p class={`expected-gain ${step.measured ? "good" : "plain"}`}>
        <span>{step.measured ? "measured" : "up to"}</span> <b>{formatLoopSpeedup(step.speedup)}</b>
      </p>
      <div>
        <p>
          <PlaceLink place={place} to={target} /> <span class="muted">in</span>{" "}
          <FunctionName name={step.function} />
        </p>
        <p>
          <Sentence text={step.finding} />
        </p>
        <Advice text={step.advice} />
      </div>
    </li>
  );
}

export function Recommendations({ report }: { report: Report }) {
  const steps = report.recommendations;
  if (steps.length === 0) return null;
  const variants = distinct(steps.map((step) => step.variant)).join(", ");
  return (
    <section id="first" class="panel explanations recommendations" aria-label="What to do first">
      <h2>What to do first</h2>
      <p class="detail">
        By the gain for the whole program{!loneProfileOf(report) && `, as built in ${variants}`}.
        {steps.some((step) => step.measured) &&
          " A measured gain comes from the loop's time in another variant."}
      </p>
      <ol>
        {steps.map((step) => (
          <Step step={step} report={report} />
        ))}
      </ol>
    </section>
  );
}
