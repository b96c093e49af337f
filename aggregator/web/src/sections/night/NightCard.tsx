import { useContext } from "preact/hooks";
import type { Tone } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Notes } from "../../components/Notes";
import { LinksContext } from "../../links";
import type { Night } from "../../night";
import { markOfRegressions, startsAnew } from "../../outcomes";
import type { Report } from "../../report";
import { Regressions } from "./Regressions";

/** Only a night that compared something may say that all is well. */
function quietMark({ series }: Night): [Tone, string] {
  const judged = series.filter(({ outcome }) => outcome !== "NOT_JUDGED");
  if (judged.length === 0) return ["warn", "Not judged"];
  if (judged.length < series.length) return ["warn", "Not all judged"];
  const allNew = series.every(({ outcome }) => startsAnew(outcome));
  return allNew ? ["info", "New series"] : ["good", "No regression"];
}

export function NightCard({ report: { night, regressions, campaign } }: { report: Report }) {
  const { toHistory } = useContext(LinksContext);
  if (!night) return null;
  return (
    <Card
      id="night"
      label="Against the references"
      mark={markOfRegressions(regressions) ?? quietMark(night)}
      sentence={night.summary}
    >
      {toHistory(campaign)}
      <Regressions regressions={regressions} />
      <Notes notes={night.notes} />
    </Card>
  );
}
