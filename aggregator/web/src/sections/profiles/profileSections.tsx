// Which sections the profiles get, in a campaign's report and in that of `qaas profile`.
import { useState } from "preact/hooks";
import { categoriesOf, type Category } from "../../categories";
import { comparisonOf } from "../../comparison";
import { Sections, type Section } from "../../components/Sections";
import { Select } from "../../components/Select";
import { dotted } from "../../format";
import type { Profile } from "../../profile";
import { flawOf, isEmpty, orderedProfiles } from "../../profiled";
import type { Report } from "../../report";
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
      body: ran && <TimelinePlot timeline={timeline} />,
    },
    {
      id: "threads",
      title: "Time by thread",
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
      body: compile_options.length > 0 && <CompileOptionsTable options={compile_options} />,
    },
  ];
}

function ChosenProfile(props: { profiles: Profile[]; first: Profile; categories: Category[] }) {
  const { profiles, first, categories } = props;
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
  return (
    <Sections
      label="Parts of the profile"
      heading="h3"
      control={selector}
      sections={[functionSection(chosen, categories), ...detailSections(chosen, categories)]}
    >
      <ProfileCard profile={chosen} subject={chosen.variant} />
    </Sections>
  );
}

export function campaignProfileSections(report: Report): Section[] {
  const profiles = orderedProfiles(report);
  const categories = categoriesOf(profiles);
  const comparison = comparisonOf(report);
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
    ...sideBySideSections(profiles, categories),
    {
      id: "profile",
      title: "Profile",
      body: first && <ChosenProfile profiles={profiles} first={first} categories={categories} />,
    },
  ];
}

export function loneProfileSections(profile: Profile): Section[] {
  const categories = categoriesOf([profile]);
  return [
    functionSection(profile, categories),
    ...sideBySideSections([profile], categories),
    ...detailSections(profile, categories),
  ];
}
