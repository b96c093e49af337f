#include "aggregator/export/export.h"

#include "aggregator/export/formats.h"
#include "aggregator/export/profile_wording.h"

namespace qaas {

std::map<std::string, std::string> ReportFiles(const pb::Report& report) {
  if (IsLoneProfile(report)) {
    return {{"report.html", ReportHtml(report)},
            {"report.json", ReportJson(report)},
            {"summary.md", SummaryMarkdown(report)}};
  }
  return {{"report.html", ReportHtml(report)},     {"report.json", ReportJson(report)},
          {"summary.md", SummaryMarkdown(report)}, {"junit.xml", JunitXml(report)},
          {"runs.csv", RunsCsv(report)},           {"qaas_compilers.csv", CompilersCsv(report)}};
}

}  // namespace qaas
