import { Sentence } from "../../components/Sentence";
import { VariantName } from "../../components/VariantName";
import { counted } from "../../format";
import type { SearchStep } from "../../search";

const TITLES: Record<SearchStep["kind"], string> = {
  KIND_UNSPECIFIED: "Step",
  SETS: "Fixed sets",
  LEADERS: "PGO and LTO",
  FLAGS: "Further flags",
  MIX: "The mix",
  TRIM: "Trimming",
};
const MOST_OPEN_VARIANTS = 6;

function Step({ step: { kind, summary, variants, leader } }: { step: SearchStep }) {
  return (
    <li>
      <strong>{TITLES[kind]}</strong>
      <div>
        <div>
          <Sentence text={summary} />
        </div>
        {leader && (
          <p class="detail">
            In front after it: <VariantName name={leader} />
          </p>
        )}
        {variants.length > 0 && (
          <details open={variants.length <= MOST_OPEN_VARIANTS}>
            <summary>{counted(variants.length, "variant")}</summary>
            <p class="chips">
              {variants.map((name) => [
                <code>
                  <VariantName name={name} />
                </code>,
                " ",
              ])}
            </p>
          </details>
        )}
      </div>
    </li>
  );
}

export function SearchSteps({ steps }: { steps: SearchStep[] }) {
  return (
    <>
      <p class="lead">
        The steps in order, each with the variants that it added. Which one is in front after a
        step is not confirmed.
      </p>
      <ol class="panel badged-list search-steps">
        {steps.map((step) => (
          <Step step={step} />
        ))}
      </ol>
    </>
  );
}
