import { FunctionName } from "../../components/FunctionName";
import { dotted, formatPercent, formatVectorWidth } from "../../format";
import type { Loop } from "../../loop";
import { LEVELS, placeOf } from "../../loopTerms";
import { LoopFindings } from "../loops/LoopFindings";
import { PlaceLink } from "../loops/PlaceLink";

function figuresOf(loop: Loop): string {
  const { share, level, vectorisation_ratio, vector_length_use, vector_bits } = loop;
  return dotted([
    `${formatPercent(share)} of CPU time`,
    LEVELS[level],
    vectorisation_ratio !== undefined && `vector ratio ${formatPercent(vectorisation_ratio)}`,
    vector_length_use !== undefined && `length use ${formatPercent(vector_length_use)}`,
    vector_bits !== undefined && formatVectorWidth(vector_bits),
  ]);
}

/** A point's profile has no listings, so its loops lead nowhere. */
export function HotLoops({ loops }: { loops: Loop[] }) {
  return (
    <>
      <p class="lead">The loops with the most CPU time, whether or not they scale.</p>
      {loops.map((loop) => (
        <div class="panel loop-detail hot-loop">
          <div class="loop-part">
            <p>
              <PlaceLink place={placeOf(loop)} />{" "}
              <span class="detail">
                in <FunctionName name={loop.function} />
              </span>
            </p>
            <p>{figuresOf(loop)}</p>
            {loop.problem && <p class="detail problem">Figures are absent: {loop.problem}.</p>}
          </div>
          <LoopFindings loop={loop} />
        </div>
      ))}
    </>
  );
}
