// Which sections the profiles get, in a campaign's report and in that of `qaas profile`.
import { useState } from "preact/hooks";
import { categoriesOf, type Category } from "../../categories";
import { comparisonOf } from "../../comparison";
import { Sections, type Section } from "../../components/Sections";
import { Select } from "../../components/Select";
import { dotted } from "../../format";
import type { LoopComparisonRow } from "../../loop";
import type { Profile } from "../../profile";
import { flawOf, isEmpty, orderedProfiles } from "../../profiled";
import type { Report } from "../../report";
import { LoopComparison } from "../loops/LoopComparison";
import { loopSections } from "../loops/loopSections";
import { LoopVisits } from "../loops/LoopVisits";
import { Categories } from "./Categories";
import { Checks } from "./Checks";
import { ComparisonTable } from "./ComparisonTable";
import { CompileOptionsTable } from "./CompileOptionsTable";
import { FunctionTable } from "./FunctionTable";
import { GainsPlot } from "./GainsPlot";
import { Libraries } from "./Libraries";
import { hasMetrics, Metrics } from "./Metrics";
import { ProfileCard } from "./ProfileCard";
import { TimelinePlot } from "./TimelinePlot";
import { Workers } from "./Workers";

function sideBySideSections(profiles: Profile[], categories: Category[]): Section[] {
  return [
    {
      id: "categories",
      title: "Categories",
      body: !profiles.every(isEmpty) && <Categories profiles={profiles} categories={categories} />,
    },
    {
      id: "metrics",
      title: "Metrics",
      body: hasMetrics(profiles) && <Metrics profiles={profiles} />,
    },
  ];
}

function functionSection({ functions }: Profile, categories: Category[]): Section {
  return {
    id: "functions",
    title: "Functions",
    body: functions.length > 0 && <FunctionTable functions={functions} categories={categories} />,
  };
}

function detailSections(profile: Profile, categories: Category[]): Section[] {
  const { timeline, checks, libraries, compile_options } = profile;
  const ran = timeline && [...timeline.working, ...timeline.in_runtime].some(Boolean);
  return [
    {
      id: "timeline",
      title: "Threads over time",
      shortTitle: "Timeline",
      body: ran && <TimelinePlot timeline={timeline} />,
    },
    {
      id: "threads",
      title: "Time by thread",
      shortTitle: "Threads",
      body: !isEmpty(profile) && profile.threads.length > 0 && (
        <Workers profile={profile} categories={categories} />
      ),
    },
    { id: "checks", title: "Checks", body: checks.length > 0 && <Checks checks={checks} /> },
    {
      id: "libraries",
      title: "Libraries",
      body: libraries.length > 0 && <Libraries libraries={libraries} categories={categories} />,
    },
    {
      id: "compile-options",
      title: "Compile options",
      shortTitle: "Options",
      body: compile_options.length > 0 && <CompileOptionsTable options={compile_options} />,
    },
  ];
}

interface ChoiceProps {
  profiles: Profile[];
  first: Profile;
  categories: Category[];
  comparedLoops: LoopComparisonRow[];
}

function ChosenProfile({ profiles, first, categories, comparedLoops }: ChoiceProps) {
  const [chosen, choose] = useState(first);
  const selector = profiles.length > 1 && (
    <Select
      label="Profiled variant"
      options={profiles}
      chosen={chosen}
      choose={choose}
      textOf={(profile) => dotted([profile.variant, flawOf(profile)])}
    />
  );
  const sections = [
    functionSection(chosen, categories),
    ...loopSections(chosen, { profiles, rows: comparedLoops }),
    ...detailSections(chosen, categories),
  ];
  return (
    <LoopVisits profiles={profiles} chooseProfile={choose}>
      <Sections label="Parts of the profile" heading="h3" control={selector} sections={sections}>
        <ProfileCard profile={chosen} subject={chosen.variant} />
      </Sections>
    </LoopVisits>
  );
}

export function campaignProfileSections(report: Report): Section[] {
  const profiles = orderedProfiles(report);
  const categories = categoriesOf(profiles);
  const comparison = comparisonOf(report);
  const comparedLoops = report.loop_comparison;
  const first = profiles.find(({ variant }) => variant === report.verdict?.best) ?? profiles[0];
  return [
    {
      id: "gains",
      title: "Gains",
      body: comparison && <GainsPlot comparison={comparison} />,
    },
    {
      id: "comparison",
      title: "Comparison",
      body: comparison && <ComparisonTable comparison={comparison} />,
    },
    {
      id: "loop-comparison",
      title: "Loops compared",
      body: comparedLoops.length > 0 && <LoopComparison rows={comparedLoops} profiles={profiles} />,
    },
    ...sideBySideSections(profiles, categories),
    {
      id: "profile",
      title: "Profile",
      body: first && <ChosenProfile {...{ profiles, first, categories, comparedLoops }} />,
    },
  ];
}

export function loneProfileSections(profile: Profile): Section[] {
  const categories = categoriesOf([profile]);
  return [
    functionSection(profile, categories),
    ...loopSections(profile),
    ...sideBySideSections([profile], categories),
    ...detailSections(profile, categories),
  ];
}
