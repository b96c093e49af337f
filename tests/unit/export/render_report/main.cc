// render_report REPORT.json FOLDER: writes the report's files, and prints its table.
#include <google/protobuf/util/json_util.h>

#include <iostream>

#include "aggregator/export/export.h"
#include "common/files.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: render_report REPORT.json FOLDER\n";
    return 2;
  }
  qaas::pb::Report report;
  const auto status = google::protobuf::util::JsonStringToMessage(qaas::ReadFile(argv[1]), &report);
  if (!status.ok()) {
    std::cerr << argv[1] << ": " << status.ToString() << "\n";
    return 2;
  }
  for (const auto& [name, content] : qaas::ReportFiles(report)) {
    qaas::WriteFile(qaas::fs::path(argv[2]) / name, content);
  }
  std::cout << qaas::TerminalReport(report, {.columns = 80});
}
