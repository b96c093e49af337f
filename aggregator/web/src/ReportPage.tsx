import { Sections, type Section } from "./components/Sections";
import { ThemeToggle } from "./components/ThemeToggle";
import { dotted, formatTime } from "./format";
import type { Profile } from "./profile";
import { kindOf, loneProfileOf } from "./profiled";
import { entrantsOf, findVariant, rejectedOf } from "./ranking";
import type { Report } from "./report";
import { CampaignFacts, CommandFacts, MachineFacts } from "./sections/Conditions";
import { EffectiveFlags } from "./sections/EffectiveFlags";
import { LoopVisits } from "./sections/loops/LoopVisits";
import { Recommendations } from "./sections/loops/Recommendations";
import { RacePlacement } from "./sections/placement/RacePlacement";
import { Explanations } from "./sections/profiles/Explanations";
import { ProfileCard } from "./sections/profiles/ProfileCard";
import { campaignProfileSections, loneProfileSections } from "./sections/profiles/profileSections";
import { Rejected } from "./sections/Rejected";
import { Reproduce } from "./sections/Reproduce";
import { RunsPlot } from "./sections/RunsPlot";
import { Scaling } from "./sections/scaling/Scaling";
import { ScalingSummaries } from "./sections/scaling/ScalingSummaries";
import { SpeedupPlot } from "./sections/SpeedupPlot";
import { VariantTable } from "./sections/VariantTable";
import { VerdictCard } from "./sections/VerdictCard";

function machineSection(report: Report): Section {
  const { machine } = report.campaign;
  const body = machine && (
    <>
      <MachineFacts machine={machine} />
      <RacePlacement report={report} />
    </>
  );
  return { id: "machine", title: "Machine", body };
}

function campaignSections(report: Report): Section[] {
  const { campaign, verdict, variants, best_build } = report;
  const entrants = entrantsOf(report);
  const rejected = rejectedOf(report);
  const best = findVariant(report, verdict?.best);
  const [firstStudy] = report.scaling;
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
    ...campaignProfileSections(report),
    {
      id: "scaling",
      title: "Scaling",
      body: firstStudy && <Scaling report={report} first={firstStudy} />,
    },
    {
      id: "rejected",
      title: "Rejected",
      body: rejected.length > 0 && <Rejected variants={rejected} />,
    },
    {
      id: "flags",
      title: "Effective flags",
      shortTitle: "Flags",
      body: variants.some((v) => v.effective_flags.length > 0) && (
        <EffectiveFlags report={report} />
      ),
    },
    {
      id: "reproduce",
      title: "Reproduce",
      body: best && best_build?.build_command && (
        <Reproduce campaign={campaign} variant={best} build={best_build} />
      ),
    },
    { id: "campaign", title: "Campaign", body: <CampaignFacts campaign={campaign} /> },
    machineSection(report),
  ];
}

function CampaignBody({ report }: { report: Report }) {
  return (
    <main>
      <VerdictCard report={report} />
      <Recommendations report={report} />
      <Explanations report={report} />
      <ScalingSummaries studies={report.scaling} />
      <Sections label="Sections" sections={campaignSections(report)} />
    </main>
  );
}

function ProfileBody({ report, profile }: { report: Report; profile: Profile }) {
  const sections = [
    ...loneProfileSections(profile),
    { id: "command", title: "Command", body: <CommandFacts campaign={report.campaign} /> },
    machineSection(report),
  ];
  return (
    <main>
      <ProfileCard profile={profile} subject={report.campaign.run_command || profile.variant} />
      <Recommendations report={report} />
      <LoopVisits profiles={report.profiles}>
        <Sections label="Sections" sections={sections} />
      </LoopVisits>
    </main>
  );
}

export function ReportPage({ report }: { report: Report }) {
  const { name, submitted, machine } = report.campaign;
  const profile = loneProfileOf(report);
  return (
    <>
      <header class="masthead">
        <div>
          <p class="eyebrow">{kindOf(report)}</p>
          <h1>{name}</h1>
          <p class="muted">{dotted([formatTime(submitted), machine?.host, machine?.cpu_model])}</p>
        </div>
        <ThemeToggle />
      </header>
      {profile ? (
        <ProfileBody report={report} profile={profile} />
      ) : (
        <CampaignBody report={report} />
      )}
    </>
  );
}
