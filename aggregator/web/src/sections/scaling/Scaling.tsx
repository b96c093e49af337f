// Which sections a scaling study gets: first those of all its points, then those of one.
import { useState } from "preact/hooks";
import { categoriesOf } from "../../categories";
import { Sections, type Section } from "../../components/Sections";
import { Select } from "../../components/Select";
import { markOfStatus } from "../../components/StatusBadge";
import { dotted } from "../../format";
import { distinct } from "../../lists";
import { orderedProfiles } from "../../profiled";
import type { Report } from "../../report";
import type { ScalingPoint, ScalingStudy } from "../../scaling";
import {
  cpusOf,
  findPoint,
  firstPointOf,
  hasCurves,
  kindOfStudy,
  numberOfStudy,
  ratedPoints,
} from "../../studies";
import { Placement } from "../placement/Placement";
import { Checks } from "../profiles/Checks";
import { Culprits } from "./Culprits";
import { Curves } from "./Curves";
import { HotLoops } from "./HotLoops";
import { contestedCounts, Layouts } from "./Layouts";
import { LossTable, pointsWithLoss } from "./LossTable";
import { PointCard } from "./PointCard";
import { PointCategories, sampledPoints } from "./PointCategories";
import type { PointChoice } from "./pointColumn";
import { PointTable } from "./PointTable";
import { StudyCard } from "./StudyCard";

/** These show the study's other variants beside the chosen one. */
function plotSections({ campaign, scaling }: Report, chosen: ScalingStudy): Section[] {
  if (!hasCurves(chosen)) return [];
  const variants = scaling.filter((other) => other.study === chosen.study && hasCurves(other));
  const counts = distinct(variants.flatMap(ratedPoints).map(cpusOf));
  const plotted = { campaign, variants, chosen };
  return [
    {
      id: "scaling-curves",
      title: "Speed-up and efficiency",
      shortTitle: "Curves",
      body: counts.length > 1 && <Curves key={chosen.study} {...plotted} />,
    },
    {
      id: "layouts",
      title: "Layouts compared",
      shortTitle: "Layouts",
      body: contestedCounts(chosen).length > 0 && <Layouts {...plotted} />,
    },
  ];
}

function studySections(report: Report, choice: PointChoice): Section[] {
  const { study } = choice;
  const profiles = study.points.flatMap((point) => point.profile ?? []);
  // Libraries keep the colours that they have in the variants' profiles.
  const categories = categoriesOf(orderedProfiles(report), profiles);
  // A table's order is that of its columns, which differ from study to study.
  const key = study.study;
  return [
    ...plotSections(report, study),
    {
      id: "points",
      title: "Points",
      body: study.points.length > 0 && (
        <PointTable key={key} campaign={report.campaign} choice={choice} />
      ),
    },
    {
      id: "loss",
      title: "Loss by cause",
      shortTitle: "Loss",
      body: pointsWithLoss(study).length > 0 && <LossTable choice={choice} />,
    },
    {
      id: "point-categories",
      title: "Categories by core count",
      shortTitle: "Categories",
      body: sampledPoints(study).length > 0 && (
        <PointCategories key={key} choice={choice} categories={categories} />
      ),
    },
  ];
}

function pointText({ name, status }: ScalingPoint): string {
  return dotted([name, status !== "OK" && markOfStatus(status)[1].toLowerCase()]);
}

function pointSections({ campaign }: Report, choice: PointChoice): Section[] {
  const { study, chosen: point, choose } = choice;
  if (!point) return [];
  const { functions, loops, rank_runs, profile } = point;
  // A profile also lists loops that only hold the hot ones.
  const hotLoops = profile?.loops.filter((loop) => loop.share > 0) ?? [];
  const section = (id: string, title: string, shortTitle: string, body: Section["body"]) => ({
    id,
    title: `${title} at ${point.name}`,
    shortTitle,
    body,
  });
  return [
    {
      id: "point",
      title: "One point",
      control: (
        <Select
          label="Point"
          options={study.points}
          chosen={point}
          choose={choose}
          textOf={pointText}
        />
      ),
      body: <PointCard {...{ campaign, study, point }} />,
    },
    section(
      "culprits",
      "What fails to scale",
      "Culprits",
      point.status === "OK" && functions.length + loops.length > 0 && <Culprits point={point} />,
    ),
    section(
      "point-placement",
      "Placement",
      "Placement",
      rank_runs.length > 0 && (
        <Placement machine={campaign.machine} ranks={rank_runs} mpi={study.mpi} />
      ),
    ),
    section(
      "point-checks",
      "Checks",
      "Checks",
      profile && profile.checks.length > 0 && <Checks checks={profile.checks} />,
    ),
    section(
      "point-loops",
      "Hottest loops",
      "Loops",
      hotLoops.length > 0 && <HotLoops loops={hotLoops} />,
    ),
  ];
}

export function Scaling({ report, first }: { report: Report; first: ScalingStudy }) {
  const { campaign, scaling } = report;
  const [study, chooseStudy] = useState(first);
  // By name, so that the point stays when the reader turns to another variant.
  const [visit, setVisit] = useState<{ study: number; name: string }>();
  const visited = visit?.study === study.study ? findPoint(study, visit.name) : undefined;
  const chosen = visited ?? firstPointOf(study);
  const choose = ({ name }: ScalingPoint) => setVisit({ study: study.study, name });
  const selector = scaling.length > 1 && (
    <Select
      label="Study and variant"
      options={scaling}
      chosen={study}
      choose={chooseStudy}
      textOf={(one) => dotted([numberOfStudy(one, scaling), one.variant])}
    />
  );
  const choice = { study, chosen, choose };
  const sections = [...studySections(report, choice), ...pointSections(report, choice)];
  return (
    <Sections label="Parts of the study" heading="h3" control={selector} sections={sections}>
      <StudyCard campaign={campaign} study={study} kind={kindOfStudy(study, scaling)} />
    </Sections>
  );
}
