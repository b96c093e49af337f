import { useCallback, useMemo, useState } from "preact/hooks";
import { PageHeader } from "../components/PageHeader";
import { Sections } from "../components/Sections";
import { counted, dotted, formatDay } from "../format";
import { distinct } from "../lists";
import type { SeriesHistory } from "./history";
import { listedSeries, type ListedSeries } from "./nights";
import { SeriesPlots } from "./SeriesPlots";
import { SeriesTable } from "./SeriesTable";

export const HISTORY_KIND = "qaas history";
const MOST_PLOTS = 4;

function extentOf(all: ListedSeries[]): string {
  const points = all.flatMap((series) => series.points);
  const days = distinct(points.map(({ submitted }) => formatDay(submitted))).sort();
  return dotted([
    counted(all.length, "series", "series"),
    counted(distinct(points.map((point) => point.campaign_id)).length, "night"),
    distinct([days[0], days.at(-1)]).join(" to "),
  ]);
}

function HistoryBody({ all }: { all: ListedSeries[] }) {
  const [plotted, setPlotted] = useState(() => all.slice(0, MOST_PLOTS));
  const plot = useCallback(
    (series: ListedSeries) =>
      setPlotted((before) => distinct([series, ...before]).slice(0, MOST_PLOTS)),
    [],
  );
  const sections = [
    {
      id: "series",
      title: "Series",
      body: <SeriesTable all={all} plotted={plotted} plot={plot} />,
    },
    { id: "plots", title: "Night by night", body: <SeriesPlots all={all} plotted={plotted} /> },
  ];
  return <Sections label="Sections" sections={sections} />;
}

export function HistoryPage({ history }: { history: SeriesHistory }) {
  const all = useMemo(() => listedSeries(history), [history]);
  const extent = useMemo(() => extentOf(all), [all]);
  return (
    <>
      <PageHeader kind={HISTORY_KIND} name={history.name} detail={extent} />
      <main class="history">
        {all.length > 0 ? <HistoryBody all={all} /> : <p class="lead">No night is on record.</p>}
      </main>
    </>
  );
}
