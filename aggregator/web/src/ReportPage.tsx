import { Section } from "./components/Section";
import { ThemeToggle } from "./components/ThemeToggle";
import { formatTime } from "./format";
import { entrantsOf, findVariant, rejectedOf } from "./ranking";
import type { Report } from "./report";
import { CampaignFacts, MachineFacts } from "./sections/Conditions";
import { EffectiveFlags } from "./sections/EffectiveFlags";
import { Rejected } from "./sections/Rejected";
import { Reproduce } from "./sections/Reproduce";
import { RunsPlot } from "./sections/RunsPlot";
import { SpeedupPlot } from "./sections/SpeedupPlot";
import { VariantTable } from "./sections/VariantTable";
import { VerdictCard } from "./sections/VerdictCard";

/** The sections that this report has something to say in. */
function sectionsOf(report: Report) {
  const { campaign, verdict, variants, best_build } = report;
  const entrants = entrantsOf(report);
  const rejected = rejectedOf(report);
  const best = findVariant(report, verdict?.best);
  const ranking = { campaign, entrants };
  return [
    {
      id: "speedups",
      title: "Speed-ups",
      body: entrants.some((e) => e.speedup && e.evidence !== "baseline") && (
        <SpeedupPlot {...ranking} />
      ),
    },
    { id: "ranking", title: "Ranking", body: entrants.length > 0 && <VariantTable {...ranking} /> },
    {
      id: "runs",
      title: "Runs",
      body: entrants.some((e) => e.variant.runs.length > 0) && <RunsPlot {...ranking} />,
    },
    {
      id: "rejected",
      title: "Rejected",
      body: rejected.length > 0 && <Rejected variants={rejected} />,
    },
    {
      id: "flags",
      title: "Effective flags",
      body: variants.some((v) => v.effective_flags.length > 0) && (
        <EffectiveFlags report={report} />
      ),
    },
    {
      id: "reproduce",
      title: "Reproduce",
      body: best && best_build?.build_command && <Reproduce variant={best} build={best_build} />,
    },
    { id: "campaign", title: "Campaign", body: <CampaignFacts campaign={campaign} /> },
    {
      id: "machine",
      title: "Machine",
      body: campaign.machine && <MachineFacts machine={campaign.machine} />,
    },
  ].filter((section) => section.body);
}

export function ReportPage({ report }: { report: Report }) {
  const { name, submitted, machine } = report.campaign;
  const sections = sectionsOf(report);
  return (
    <>
      <header class="masthead">
        <div>
          <p class="eyebrow">qaas report</p>
          <h1>{name}</h1>
          <p class="muted">
            {[formatTime(submitted), machine?.host, machine?.cpu_model].filter(Boolean).join(" · ")}
          </p>
        </div>
        <ThemeToggle />
      </header>
      <main>
        <VerdictCard report={report} />
        <nav aria-label="Sections">
          {sections.map(({ id, title }) => (
            <a href={`#${id}`}>{title}</a>
          ))}
        </nav>
        {sections.map(({ id, title, body }) => (
          <Section id={id} title={title}>
            {body}
          </Section>
        ))}
      </main>
    </>
  );
}
