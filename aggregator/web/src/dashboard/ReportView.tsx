import { useEffect, useState } from "preact/hooks";
import { Sentence } from "../components/Sentence";
import type { Report } from "../report";
import { ReportPage } from "../ReportPage";
import { Alert } from "./Alert";
import { askReport, UNKNOWN_TOKEN, type Answer } from "./controller";
import { Masthead } from "./Masthead";
import { ViewLink } from "./navigation";
import type { Session } from "./session";
import { SignOut } from "./SignOut";

function useTitle(name?: string) {
  useEffect(() => {
    const before = document.title;
    if (name) document.title = `${name} · qaas report`;
    return () => {
      document.title = before;
    };
  }, [name]);
}

/** One campaign's report, as it was when it was asked for. */
export function ReportView({ id, session }: { id: string; session: Session }) {
  const [answer, setAnswer] = useState<Answer<Report>>();
  useEffect(() => {
    if (answer) return;
    let wanted = true;
    void askReport(session.token, id).then((given) => {
      if (!wanted) return;
      if (given.status === UNKNOWN_TOKEN) session.end(given.reason);
      else setAnswer(given);
    });
    return () => {
      wanted = false;
    };
  }, [id, session, answer]);
  const report = answer?.value;
  useTitle(report?.campaign.name);
  return (
    <>
      <div class="way-back on-screen">
        <ViewLink>← Dashboard</ViewLink>
        <div class="controls">
          {answer && !report?.verdict && (
            <button type="button" onClick={() => setAnswer(undefined)}>
              Refresh
            </button>
          )}
          <SignOut session={session} />
        </div>
      </div>
      {report ? <ReportPage report={report} /> : <Masthead detail={id} />}
      {!answer && <p class="muted">Loading the report…</p>}
      {answer?.reason && (
        <Alert tone="bad" word="No report">
          <Sentence text={answer.reason} />
        </Alert>
      )}
    </>
  );
}
