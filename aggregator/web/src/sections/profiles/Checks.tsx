import { Advice } from "../../components/Advice";
import { Badge, type Tone } from "../../components/Badge";
import { Sentence } from "../../components/Sentence";
import type { ProfileCheck } from "../../profile";

/** What calls for action comes first. */
const ORDER: Tone[] = ["bad", "warn", "info", "plain", "good"];

function markOf({ score, out_of }: ProfileCheck): { tone: Tone; text: string } {
  if (out_of === 0) return { tone: "info", text: "Advice" };
  if (score === undefined) return { tone: "plain", text: "Not judged" };
  const tone = score >= out_of ? "good" : score > 0 ? "warn" : "bad";
  return { tone, text: `${Number(score.toFixed(2))} of ${out_of}` };
}

export function Checks({ checks }: { checks: ProfileCheck[] }) {
  const marked = checks
    .map((check) => ({ ...check, ...markOf(check) }))
    .sort((a, b) => ORDER.indexOf(a.tone) - ORDER.indexOf(b.tone));
  return (
    <>
      <p class="lead">
        Points for how well the program was built, run and profiled. Those that lost points come
        first.
      </p>
      <ul class="panel badged-list checks">
        {marked.map(({ tone, text, finding, advice }) => (
          <li>
            <div>
              <Badge tone={tone}>{text}</Badge>
            </div>
            <div>
              <Sentence text={finding} />
              <Advice text={advice} />
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}
