import type { Tone } from "../components/Badge";
import { BuiltWith } from "../components/BuiltWith";
import { Card } from "../components/Card";
import { Figure } from "../components/Figure";
import { Notes } from "../components/Notes";
import { counted, formatCount, formatRanked, formatSpeedup, intervalWords } from "../format";
import { entrantsOf, findVariant } from "../ranking";
import type { Report, Status, Variant, Verdict } from "../report";

const KINDS: Record<Verdict["kind"], [Tone, string]> = {
  FASTER: ["good", "Faster"],
  TIE: ["info", "No gain"],
  INCONCLUSIVE: ["warn", "Inconclusive"],
};

const FATES: [string, Status[]][] = [
  ["ranked", ["OK"]],
  ["same code", ["SAME_CODE"]],
  ["rejected", ["WRONG_OUTPUT", "BUILD_FAILED", "RUN_FAILED", "TIMED_OUT"]],
  ["skipped", ["SKIPPED"]],
];

function tallyOf(variants: Variant[]): string {
  return FATES.flatMap(([fate, statuses]) => {
    const count = variants.filter(({ status }) => statuses.includes(status)).length;
    return count > 0 ? `${formatCount(count)} ${fate}` : [];
  }).join(", ");
}

function KeyFigures({ report, verdict }: { report: Report; verdict: Verdict }) {
  const { campaign, variants } = report;
  const entrants = entrantsOf(report);
  const median = (label: string, name: string) => {
    const value = entrants.find((entrant) => entrant.variant.name === name)?.median;
    return (
      value !== undefined && (
        <Figure label={`${label}, median`} value={formatRanked(campaign, value)} detail={name} />
      )
    );
  };
  const faster = verdict.kind === "FASTER";
  return (
    <dl class="figures">
      {verdict.speedup && (
        <Figure
          class={faster ? "headline" : undefined}
          label={faster ? "Confirmed speed-up" : "Challenger's speed-up"}
          value={formatSpeedup(verdict.speedup.value)}
          detail={`${intervalWords(verdict.speedup)}, ${counted(verdict.pairs, "pair")}`}
        />
      )}
      {median(faster ? "Winner" : "Challenger", verdict.challenger)}
      {median("Baseline", campaign.baseline)}
      <Figure label="Variants" value={formatCount(variants.length)} detail={tallyOf(variants)} />
    </dl>
  );
}

export function VerdictCard({ report, verdict }: { report: Report; verdict: Verdict }) {
  const winner = verdict.kind === "FASTER" && findVariant(report, verdict.best);
  return (
    <Card id="verdict" label="Verdict" mark={KINDS[verdict.kind]} sentence={verdict.summary}>
      {winner && (
        <p class="recipe">
          <BuiltWith variant={winner} />
        </p>
      )}
      <KeyFigures report={report} verdict={verdict} />
      <Notes notes={verdict.notes} />
    </Card>
  );
}
