import type { Tone } from "../components/Badge";
import { Card } from "../components/Card";
import { Figure } from "../components/Figure";
import { Flags } from "../components/Flags";
import { Notes } from "../components/Notes";
import { compilerLabel, counted, formatRanked, formatSpeedup, intervalWords } from "../format";
import { entrantsOf, findVariant, rejectedOf } from "../ranking";
import type { Report, Verdict } from "../report";

const KINDS: Record<Verdict["kind"], [Tone, string]> = {
  FASTER: ["good", "Faster"],
  TIE: ["info", "Tie"],
  INCONCLUSIVE: ["warn", "Inconclusive"],
};

function KeyFigures({ report, verdict }: { report: Report; verdict: Verdict }) {
  const { campaign, variants } = report;
  const entrants = entrantsOf(report);
  const rejected = rejectedOf(report).length;
  const merged = variants.length - entrants.length - rejected;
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
      <Figure
        label="Variants"
        value={String(variants.length)}
        detail={[
          `${entrants.length} ranked`,
          merged > 0 && `${merged} same code`,
          rejected > 0 && `${rejected} rejected`,
        ]
          .filter(Boolean)
          .join(", ")}
      />
    </dl>
  );
}

export function VerdictCard({ report, verdict }: { report: Report; verdict: Verdict }) {
  const winner = verdict.kind === "FASTER" && findVariant(report, verdict.best);
  return (
    <Card id="verdict" label="Verdict" mark={KINDS[verdict.kind]} sentence={verdict.summary}>
      {winner && (
        <p class="recipe">
          {compilerLabel(winner)} with{" "}
          {winner.flags ? <Flags line={winner.flags} /> : "the project's own flags"}
        </p>
      )}
      <KeyFigures report={report} verdict={verdict} />
      <Notes notes={verdict.notes} />
    </Card>
  );
}
