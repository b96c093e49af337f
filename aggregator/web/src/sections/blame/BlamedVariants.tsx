import { Badge } from "../../components/Badge";
import { Flags } from "../../components/Flags";
import { LogTail } from "../../components/LogTail";
import { Sentence } from "../../components/Sentence";
import { compilerLabel } from "../../format";
import type { Variant } from "../../report";

export function BlamedVariants({ variants, good }: { variants: Variant[]; good: string }) {
  return (
    <>
      <p class="lead">The two builds that the steps mix.</p>
      <ul class="panel badged-list">
        {variants.map((variant) => (
          <li>
            <div>
              {variant.name === good ? (
                <Badge tone="good">Good</Badge>
              ) : (
                <Badge tone="bad">Bad</Badge>
              )}
            </div>
            <div>
              <strong>{variant.name}</strong>
              <div class="detail">
                {compilerLabel(variant)} with{" "}
                {variant.flags ? <Flags line={variant.flags} /> : "the project's own flags"}
              </div>
              {variant.reason && (
                <p>
                  <Sentence text={variant.reason} />
                </p>
              )}
              <LogTail text={variant.log_tail} open />
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}
