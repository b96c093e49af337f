import type { Tone } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Notes } from "../../components/Notes";
import { Sections } from "../../components/Sections";
import { markOfRegressions } from "../../outcomes";
import type { Report } from "../../report";
import type { Sweep } from "../../sweep";
import { Regressions } from "../night/Regressions";
import { ProblemCard } from "../ProblemCard";
import { Matrix } from "./Matrix";
import { ProgramTable } from "./ProgramTable";

export function SweepBody({ report, sweep }: { report: Report; sweep: Sweep }) {
  const { regressions, problem } = report;
  const { programs, means, summary, notes } = sweep;
  const whole = !problem && programs.every((program) => program.exit_code === 0);
  const refused = programs.some((program) => program.exit_code === 2);
  const quietMark: [Tone, string] = whole
    ? ["good", "All programs measured"]
    : ["warn", "Not all programs measured"];
  const sections = [
    { id: "variants", title: "Variants", body: means.length > 0 && <Matrix sweep={sweep} /> },
    {
      id: "programs",
      title: "Programs",
      body: programs.length > 0 && <ProgramTable programs={programs} />,
    },
  ];
  return (
    <main>
      <Card
        id="sweep"
        label="Sweep"
        mark={refused ? ["bad", "Bad input"] : (markOfRegressions(regressions) ?? quietMark)}
        sentence={summary}
      >
        <Regressions regressions={regressions} />
        <Notes notes={notes} />
      </Card>
      <ProblemCard problem={problem} answered />
      <Sections label="Sections" sections={sections} />
    </main>
  );
}
