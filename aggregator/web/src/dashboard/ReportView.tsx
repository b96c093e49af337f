import { Sentence } from "../components/Sentence";
import { programName } from "../format";
import { LinksContext } from "../links";
import { kindOf } from "../profiled";
import type { Report } from "../report";
import { ReportPage } from "../ReportPage";
import { Alert } from "./Alert";
import { askReport, NOT_FOUND } from "./controller";
import { linksWithin, partOf } from "./dashboardLinks";
import { Masthead } from "./Masthead";
import { ViewLink } from "./navigation";
import type { Session } from "./session";
import { useAnswer } from "./useAnswer";
import { useTitle } from "./useTitle";
import { WayBack } from "./WayBack";

const isFinal = ({ verdict, sweep, blame, problem }: Report) =>
  Boolean(verdict ?? sweep ?? blame) && !problem;

/** One campaign's report, or a part of it, as it was when it was asked for. */
export function ReportView({ id, part, session }: { id: string; part?: string; session: Session }) {
  const { answer, refresh } = useAnswer(askReport, id, session);
  const whole = answer?.value;
  const report = whole && (partOf(whole, part) ?? whole);
  useTitle(report && `${programName(report.campaign)} · ${kindOf(report)}`);
  const mayChange = answer && !(report && isFinal(report));
  return (
    <>
      <WayBack session={session} refresh={mayChange ? refresh : undefined}>
        {whole && report !== whole && <ViewLink report={id}>{whole.campaign.name}</ViewLink>}
      </WayBack>
      {report ? (
        <LinksContext.Provider value={linksWithin(id, whole)}>
          <ReportPage key={part} report={report} />
        </LinksContext.Provider>
      ) : (
        <Masthead detail={id} />
      )}
      {!answer && <p class="muted">Loading the report…</p>}
      {answer?.reason && (
        <Alert tone="bad" word="No report">
          <Sentence text={answer.reason} />
        </Alert>
      )}
      {answer?.status === NOT_FOUND && (
        <p class="muted">It may have been deleted. A history outlives its campaigns' reports.</p>
      )}
    </>
  );
}
