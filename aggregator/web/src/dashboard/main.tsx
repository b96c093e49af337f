import { render } from "preact";
import { HistoryView } from "./HistoryView";
import { usePlace } from "./navigation";
import { OverviewPage } from "./OverviewPage";
import { ReportView } from "./ReportView";
import { useSession } from "./session";
import { SignIn } from "./SignIn";

function Dashboard() {
  const { session, whyEnded, begin } = useSession();
  const { report, part, history } = usePlace();
  if (!session) return <SignIn whyEnded={whyEnded} onAccepted={begin} />;
  if (report) return <ReportView key={report} id={report} part={part} session={session} />;
  if (history) return <HistoryView key={history} number={history} session={session} />;
  return <OverviewPage session={session} />;
}

render(<Dashboard />, document.getElementById("page") ?? document.body);
