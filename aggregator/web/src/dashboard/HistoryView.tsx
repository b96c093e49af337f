import { Sentence } from "../components/Sentence";
import { HISTORY_KIND, HistoryPage } from "../history/HistoryPage";
import { LinksContext } from "../links";
import { Alert } from "./Alert";
import { askHistory } from "./controller";
import { DASHBOARD_LINKS } from "./dashboardLinks";
import { Masthead } from "./Masthead";
import type { Session } from "./session";
import { useAnswer } from "./useAnswer";
import { useTitle } from "./useTitle";
import { WayBack } from "./WayBack";

export function HistoryView({ number, session }: { number: string; session: Session }) {
  const { answer, refresh } = useAnswer(askHistory, number, session);
  const history = answer?.value;
  useTitle(history && `${history.name} · ${HISTORY_KIND}`);
  return (
    <>
      <WayBack session={session} refresh={answer && refresh} />
      {history ? (
        <LinksContext.Provider value={DASHBOARD_LINKS}>
          <HistoryPage history={history} />
        </LinksContext.Provider>
      ) : (
        <Masthead detail={`History ${number}`} />
      )}
      {!answer && <p class="muted">Loading the history…</p>}
      {answer?.reason && (
        <Alert tone="bad" word="No history">
          <Sentence text={answer.reason} />
        </Alert>
      )}
    </>
  );
}
