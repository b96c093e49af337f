#include "aggregator/export/export.h"

#include <future>

#include "aggregator/export/formats.h"
#include "aggregator/export/profile_wording.h"
#include "proto/outcome.h"

namespace qaas {

std::map<std::string, std::string> ReportFiles(const pb::Report& report) {
  pb::Report shown = report;
  shown.clear_parts();
  if (!IsLoneProfile(report)) shown.set_exit_code(ExitCodeOf(report));
  // Printing JSON takes most of the time, and the page has its own.
  std::future<std::string> page = std::async(std::launch::async, ReportHtml, std::cref(shown));
  std::map<std::string, std::string> files = {{"report.json", ReportJson(shown)},
                                              {"summary.md", SummaryMarkdown(report)}};
  if (!IsLoneProfile(report)) files["junit.xml"] = JunitXml(report);
  if (report.has_sweep()) {
    files["sweep.csv"] = SweepCsv(report.sweep());
  } else if (!IsLoneProfile(report)) {
    files["runs.csv"] = RunsCsv(report);
    files["qaas_compilers.csv"] = CompilersCsv(report);
  }
  if (!report.scaling().empty()) files["qaas_multicore.csv"] = MulticoreCsv(report);
  files["report.html"] = page.get();
  return files;
}

}  // namespace qaas
