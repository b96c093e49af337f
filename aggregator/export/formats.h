// One function for each file of the results folder.
#pragma once

#include <string>

#include "proto/report.pb.h"

namespace qaas {

std::string ReportJson(const pb::Report& report);
std::string ReportHtml(const pb::Report& report);
std::string SummaryMarkdown(const pb::Report& report);
std::string JunitXml(const pb::Report& report);
std::string RunsCsv(const pb::Report& report);
std::string CompilersCsv(const pb::Report& report);
std::string MulticoreCsv(const pb::Report& report);
std::string SweepCsv(const pb::Sweep& sweep);

}  // namespace qaas
