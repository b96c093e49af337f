import type { Blame } from "./blame";
import { PageHeader } from "./components/PageHeader";
import { Sections, type Section } from "./components/Sections";
import { dotted, formatTime, programName } from "./format";
import type { Profile } from "./profile";
import { kindOf, loneProfileOf } from "./profiled";
import { entrantsOf, findVariant, unrankedOf } from "./ranking";
import type { Report } from "./report";
import { BlameCard } from "./sections/blame/BlameCard";
import { BlamedVariants } from "./sections/blame/BlamedVariants";
import { BlameSteps } from "./sections/blame/BlameSteps";
import { CampaignFacts, CommandFacts, MachineFacts } from "./sections/Conditions";
import { EffectiveFlags } from "./sections/EffectiveFlags";
import { LoopVisits } from "./sections/loops/LoopVisits";
import { Recommendations } from "./sections/loops/Recommendations";
import { NightCard } from "./sections/night/NightCard";
import { NightTable } from "./sections/night/NightTable";
import { RacePlacement } from "./sections/placement/RacePlacement";
import { ProblemCard } from "./sections/ProblemCard";
import { Explanations } from "./sections/profiles/Explanations";
import { ProfileCard } from "./sections/profiles/ProfileCard";
import { campaignProfileSections, loneProfileSections } from "./sections/profiles/profileSections";
import { Reproduce } from "./sections/Reproduce";
import { RunsPlot } from "./sections/RunsPlot";
import { Scaling } from "./sections/scaling/Scaling";
import { ScalingSummaries } from "./sections/scaling/ScalingSummaries";
import { SearchSteps } from "./sections/search/SearchSteps";
import { Worths } from "./sections/search/Worths";
import { SpeedupPlot } from "./sections/SpeedupPlot";
import { SweepBody } from "./sections/sweep/SweepBody";
import { Unranked } from "./sections/Unranked";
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

function runsSection(report: Report): Section {
  const entrants = entrantsOf(report);
  const body = entrants.some((e) => e.variant.runs.length > 0) && (
    <RunsPlot
      campaign={report.campaign}
      entrants={entrants}
      forBlame={Boolean(report.blame)}
      searched={Boolean(report.search)}
    />
  );
  return { id: "runs", title: "Runs", body };
}

function flagsSection(report: Report): Section {
  const body = report.variants.some((v) => v.effective_flags.length > 0) && (
    <EffectiveFlags report={report} />
  );
  return { id: "flags", title: "Effective flags", shortTitle: "Flags", body };
}

function campaignSections(report: Report): Section[] {
  const { campaign, verdict, night, best_build, search } = report;
  const entrants = entrantsOf(report);
  const unranked = unrankedOf(report);
  const best = findVariant(report, verdict?.best);
  const [firstStudy] = report.scaling;
  const ranking = { campaign, entrants, searched: Boolean(search) };
  return [
    {
      id: "series",
      title: "Series",
      body: night && night.series.length > 0 && (
        <NightTable night={night} program={programName(campaign)} />
      ),
    },
    {
      id: "worth",
      title: "What each flag is worth",
      shortTitle: "Worth",
      body: verdict && search && search.worths.length > 0 && (
        <Worths winner={verdict.best} worths={search.worths} />
      ),
    },
    {
      id: "speedups",
      title: "Speed-ups",
      body: entrants.some((e) => e.speedup && e.evidence !== "baseline") && (
        <SpeedupPlot {...ranking} />
      ),
    },
    { id: "ranking", title: "Ranking", body: entrants.length > 0 && <VariantTable {...ranking} /> },
    {
      id: "search",
      title: "The search",
      shortTitle: "Search",
      body: search && search.steps.length > 0 && <SearchSteps steps={search.steps} />,
    },
    runsSection(report),
    ...campaignProfileSections(report),
    {
      id: "scaling",
      title: "Scaling",
      body: firstStudy && <Scaling report={report} first={firstStudy} />,
    },
    {
      id: "unranked",
      title: "Not ranked",
      body: unranked.length > 0 && <Unranked variants={unranked} />,
    },
    flagsSection(report),
    {
      id: "reproduce",
      title: "Reproduce",
      body: best && best_build?.build_command && (
        <Reproduce campaign={campaign} variant={best} build={best_build} search={search} />
      ),
    },
    { id: "campaign", title: "Campaign", body: <CampaignFacts campaign={campaign} /> },
    machineSection(report),
  ];
}

function CampaignBody({ report }: { report: Report }) {
  const { verdict, problem } = report;
  return (
    <main>
      <NightCard report={report} />
      {verdict && <VerdictCard report={report} verdict={verdict} />}
      <ProblemCard problem={problem} answered={Boolean(verdict)} />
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

function BlameBody({ report, blame }: { report: Report; blame: Blame }) {
  const { campaign, variants, problem } = report;
  const sections = [
    { id: "steps", title: "Steps", body: blame.steps.length > 0 && <BlameSteps blame={blame} /> },
    {
      id: "variants",
      title: "Variants",
      body: variants.length > 0 && <BlamedVariants variants={variants} good={blame.good} />,
    },
    runsSection(report),
    flagsSection(report),
    { id: "campaign", title: "Campaign", body: <CampaignFacts campaign={campaign} /> },
    machineSection(report),
  ];
  return (
    <main>
      <BlameCard blame={blame} />
      <ProblemCard problem={problem} answered />
      <Sections label="Sections" sections={sections} />
    </main>
  );
}

function Body({ report }: { report: Report }) {
  if (report.sweep) return <SweepBody report={report} sweep={report.sweep} />;
  if (report.blame) return <BlameBody report={report} blame={report.blame} />;
  const profile = loneProfileOf(report);
  if (profile) return <ProfileBody report={report} profile={profile} />;
  return <CampaignBody report={report} />;
}

export function ReportPage({ report }: { report: Report }) {
  const { submitted, machine } = report.campaign;
  const detail = dotted([formatTime(submitted), machine?.host, machine?.cpu_model]);
  return (
    <>
      <PageHeader kind={kindOf(report)} name={programName(report.campaign)} detail={detail} />
      <Body report={report} />
    </>
  );
}
