import { render } from "preact";
import { programName } from "./format";
import type { SeriesHistory } from "./history/history";
import { HISTORY_KIND, HistoryPage } from "./history/HistoryPage";
import { kindOf } from "./profiled";
import type { Report } from "./report";
import { ReportPage } from "./ReportPage";

const jsonOf = (id: string) => document.getElementById(id)?.textContent ?? "";
const page = document.getElementById("page") ?? document.body;

if (document.getElementById("history")) {
  const history = JSON.parse(jsonOf("history")) as SeriesHistory;
  document.title = `${history.name} · ${HISTORY_KIND}`;
  render(<HistoryPage history={history} />, page);
} else {
  const report = JSON.parse(jsonOf("report")) as Report;
  document.title = `${programName(report.campaign)} · ${kindOf(report)}`;
  render(<ReportPage report={report} />, page);
}
