import { render } from "preact";
import { useOpenReport } from "./navigation";
import { OverviewPage } from "./OverviewPage";
import { ReportView } from "./ReportView";
import { useSession } from "./session";
import { SignIn } from "./SignIn";

function Dashboard() {
  const { session, whyEnded, begin } = useSession();
  const id = useOpenReport();
  if (!session) return <SignIn whyEnded={whyEnded} onAccepted={begin} />;
  return id ? (
    <ReportView key={id} id={id} session={session} />
  ) : (
    <OverviewPage session={session} />
  );
}

render(<Dashboard />, document.getElementById("page") ?? document.body);
