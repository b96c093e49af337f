import { Badge } from "../../components/Badge";
import { Figure } from "../../components/Figure";
import { FunctionName } from "../../components/FunctionName";
import * as format from "../../format";
import type { Loop } from "../../loop";
import { fragmentOf } from "../../loopAddress";
import { BOTTLENECKS, LEVELS, placeOf } from "../../loopTerms";
import type { Profile } from "../../profile";
import { Listing } from "./Listing";
import { LoopEstimates } from "./LoopEstimates";
import { LoopFacts, type Counterparts } from "./LoopFacts";
import { LoopFindings } from "./LoopFindings";
import { useOpenLoop } from "./LoopVisits";
import { Streams } from "./Streams";

function KeyFigures({ loop }: { loop: Loop }) {
  const bottleneck = BOTTLENECKS[loop.bottleneck];
  return (
    <dl class="figures">
      <Figure
        label="Share of CPU time"
        value={format.formatFinePercent(loop.share)}
        detail={`${format.formatSampledSeconds(loop.seconds)} of wall time`}
      />
      <Figure
        label="Cycles an iteration"
        value={format.formatCycles(loop.cycles)}
        detail={bottleneck && `Bound by ${bottleneck}`}
      />
      <Figure
        label="Vectorisation ratio"
        value={format.formatPercent(loop.vectorisation_ratio)}
        detail="Packed instructions"
      />
      <Figure
        label="Vector length use"
        value={format.formatPercent(loop.vector_length_use)}
        detail={
          loop.vector_bits === undefined ? "" : `Runs ${format.formatVectorWidth(loop.vector_bits)}`
        }
      />
      <Figure
        label="Access efficiency"
        value={format.formatPercent(loop.array_access_efficiency)}
        detail="100% is unit stride"
      />
      <Figure
        label="Paths"
        value={format.formatPaths(loop.paths)}
        detail={loop.instruction_count ? format.counted(loop.instruction_count, "instruction") : ""}
      />
    </dl>
  );
}

function Title({ loop }: { loop: Loop }) {
  return (
    <>
      <p id="loop-title" tabIndex={-1}>
        <code>{placeOf(loop)}</code>{" "}
        {LEVELS[loop.level] && <Badge tone="info">{LEVELS[loop.level]}</Badge>}{" "}
        {!loop.user_code && <Badge tone="plain">not user code</Badge>}
      </p>
      <p class="muted">
        Loop {loop.id}, in <FunctionName name={loop.function} /> · {loop.module} at {loop.address}
      </p>
      {loop.problem && <p class="problem">Figures are absent: {loop.problem}.</p>}
    </>
  );
}

export function LoopDetail(props: { profile: Profile; counterparts: Counterparts }) {
  const { profile, counterparts } = props;
  const loop = useOpenLoop(profile);
  if (!loop) return null;
  return (
    <div key={fragmentOf({ profile, loop })} class="panel loop-detail">
      <div class="loop-part">
        <Title loop={loop} />
        <KeyFigures loop={loop} />
      </div>
      <LoopFindings loop={loop} />
      <Listing loop={loop} />
      <div class="loop-part side-parts">
        <LoopEstimates loop={loop} />
        <Streams streams={loop.streams} />
      </div>
      <LoopFacts profile={profile} loop={loop} counterparts={counterparts} />
    </div>
  );
}
