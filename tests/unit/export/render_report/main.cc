// render_report REPORT.json FOLDER: writes the report's files, and prints its table.
// With --history first, it writes the page of a SeriesHistory.
#include <google/protobuf/util/json_util.h>

#include <iostream>

#include "aggregator/export/export.h"
#include "common/files.h"

namespace {

bool Read(const char* file, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(qaas::ReadFile(file), &message);
  if (!status.ok()) std::cerr << file << ": " << status.ToString() << "\n";
  return status.ok();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 4 && argv[1] == std::string_view("--history")) {
    qaas::pb::SeriesHistory history;
    if (!Read(argv[2], history)) return 2;
    qaas::WriteFile(qaas::fs::path(argv[3]) / "history.html", qaas::HistoryHtml(history));
    return 0;
  }
  if (argc != 3) {
    std::cerr << "usage: render_report [--history] FILE.json FOLDER\n";
    return 2;
  }
  qaas::pb::Report report;
  if (!Read(argv[1], report)) return 2;
  for (const auto& [name, content] : qaas::ReportFiles(report)) {
    qaas::WriteFile(qaas::fs::path(argv[2]) / name, content);
  }
  std::cout << qaas::TerminalReport(report, {.columns = 80});
}
