import { Badge } from "../../components/Badge";
import { BuiltWith } from "../../components/BuiltWith";
import { LogTail } from "../../components/LogTail";
import { Sentence } from "../../components/Sentence";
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
                <BuiltWith variant={variant} />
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
