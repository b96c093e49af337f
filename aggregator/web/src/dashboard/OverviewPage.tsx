import { Sections } from "../components/Sections";
import { Sentence } from "../components/Sentence";
import { dotted } from "../format";
import { Alert } from "./Alert";
import { HistoryTable } from "./HistoryTable";
import { Masthead } from "./Masthead";
import { NodeTable } from "./NodeTable";
import type { Overview } from "./overview";
import { PastTable } from "./PastTable";
import { QueueTable } from "./QueueTable";
import type { Session } from "./session";
import { SignOut } from "./SignOut";
import { Summary } from "./Summary";
import { useOverview } from "./useOverview";

const formatMoment = (at: Date) => `${at.toISOString().slice(0, 19).replace("T", " ")} UTC`;

function OverviewBody({ overview, stale }: { overview: Overview; stale: boolean }) {
  const sections = [
    { id: "queue", title: "Queue", body: <QueueTable overview={overview} /> },
    { id: "nodes", title: "Nodes", body: <NodeTable overview={overview} /> },
    {
      id: "histories",
      title: "Histories",
      body: overview.histories.length > 0 && <HistoryTable overview={overview} />,
    },
    { id: "past", title: "Past campaigns", body: <PastTable overview={overview} /> },
  ];
  return (
    <main class={stale ? "overview stale" : "overview"}>
      {overview.trouble && (
        <Alert tone="bad" word="No task can start">
          <Sentence text={overview.trouble} />
        </Alert>
      )}
      <Summary overview={overview} />
      <Sections label="Sections" sections={sections} />
    </main>
  );
}

export function OverviewPage({ session }: { session: Session }) {
  const { latest, failure } = useOverview(session);
  const detail =
    latest &&
    dotted([
      `Signed in as ${latest.overview.user}`,
      `qaas ${latest.overview.version}`,
      `as of ${formatMoment(latest.at)}`,
    ]);
  return (
    <>
      <Masthead detail={detail}>
        <SignOut session={session} />
      </Masthead>
      {failure && (
        <div class="pinned">
          <Alert tone="warn" word={latest ? "Stale" : "No figures"}>
            {latest && `These figures are from ${formatMoment(latest.at)}: `}
            {failure}. The page keeps asking.
          </Alert>
        </div>
      )}
      {latest && <OverviewBody overview={latest.overview} stale={Boolean(failure)} />}
      {!latest && !failure && <p class="muted">Loading…</p>}
    </>
  );
}
