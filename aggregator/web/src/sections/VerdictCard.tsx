import { Badge, type Tone } from "../components/Badge";
import { Figure } from "../components/Figure";
import { Flags } from "../components/Flags";
import { Notes } from "../components/Notes";
import {
  ABSENT,
  compilerLabel,
  counted,
  formatInterval,
  formatRanked,
  formatSpeedup,
} from "../format";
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
  const interval = formatInterval(verdict.speedup);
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
          detail={`${interval === ABSENT ? "No interval" : `95% interval ${interval}`}, ${counted(verdict.pairs, "pair")}`}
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

function Problem({ problem }: { problem: string }) {
  const [sentence, ...log] = (problem.trim() || "The campaign has not finished.").split("\n");
  return (
    <section id="verdict" class="panel verdict bad" aria-label="Verdict">
      <Badge tone="bad">No verdict</Badge>
      <p class="sentence">{sentence}</p>
      {log.length > 0 && <pre>{log.join("\n")}</pre>}
    </section>
  );
}

export function VerdictCard({ report }: { report: Report }) {
  const { verdict } = report;
  if (!verdict) return <Problem problem={report.problem} />;
  const [tone, word] = KINDS[verdict.kind];
  const winner = verdict.kind === "FASTER" && findVariant(report, verdict.best);
  return (
    <section id="verdict" class={`panel verdict ${tone}`} aria-label="Verdict">
      <Badge tone={tone}>{word}</Badge>
      <p class="sentence">{verdict.summary}</p>
      {winner && (
        <p class="recipe">
          {compilerLabel(winner)} with{" "}
          {winner.flags ? <Flags line={winner.flags} /> : "the project's own flags"}
        </p>
      )}
      <KeyFigures report={report} verdict={verdict} />
      <Notes notes={verdict.notes} />
    </section>
  );
}
