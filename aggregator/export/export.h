// The Report in each format. These only format it, but for the ratios in QaaS's tables.
#pragma once

#include <map>
#include <string>

#include "proto/report.pb.h"

namespace qaas {

// report.html, report.json, summary.md, junit.xml, runs.csv and qaas_compilers.csv, by name.
// Only the first three for `qaas profile`; qaas_multicore.csv too where there is a scaling study.
// A sweep has the first four, and sweep.csv.
std::map<std::string, std::string> ReportFiles(const pb::Report& report);
std::string HistoryHtml(const pb::SeriesHistory& history);

// With the field names of the .proto, and empty lists printed; but not in a history.
std::string JsonOf(const google::protobuf::Message& message, bool indented = true);

struct Terminal {
  // 0: no limit.
  int columns = 0;
  bool colour = false;
};

// The ranked table, the scaling studies, the verdict, then the regressions; or a lone profile, a
// sweep or a blame.
std::string TerminalReport(const pb::Report& report, const Terminal& terminal);
// Unless `whole`, only the latest nights.
std::string TerminalHistory(const pb::SeriesHistory& history, bool whole, const Terminal& terminal);

}  // namespace qaas
