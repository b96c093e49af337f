import { render } from "preact";
import { programName } from "./format";
import { kindOf } from "./profiled";
import type { Report } from "./report";
import { ReportPage } from "./ReportPage";

const report = JSON.parse(document.getElementById("report")?.textContent ?? "") as Report;
document.title = `${programName(report.campaign)} · ${kindOf(report)}`;
render(<ReportPage report={report} />, document.getElementById("page") ?? document.body);
