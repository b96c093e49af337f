// What a report comes to. The exit code and every format take it from here, and so agree.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "proto/report.pb.h"

namespace qaas {

inline constexpr int kExitVerdict = 0;
inline constexpr int kExitRegression = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitNotMeasured = 3;

inline bool IsAlarm(pb::Regression::Kind kind) {
  return kind >= pb::Regression::SLOWER && kind != pb::Regression::UNRESOLVED;
}

// Sorts as Report.regressions does.
inline std::pair<int, double> RegressionRank(const pb::Regression& regression) {
  const pb::Regression::Kind kind = regression.kind();
  const int group = kind == pb::Regression::UNRESOLVED ? 2 : kind == pb::Regression::SLOWER ? 1 : 0;
  return {group, -regression.slowdown().value()};
}

inline std::size_t AlarmCount(const pb::Report& report) {
  return std::ranges::count_if(report.regressions(), IsAlarm, &pb::Regression::kind);
}

// Bad input goes before a regression, and that before what was not measured.
inline int WorseExitCode(int one, int other) {
  for (const int code : {kExitBadInput, kExitRegression, kExitNotMeasured}) {
    if (one == code || other == code) return code;
  }
  return kExitVerdict;
}

inline int ExitCodeOf(const pb::Report& report) {
  // A sweep's stand-in for a file that could not be read.
  if (report.exit_code() == kExitBadInput) return kExitBadInput;
  const bool answers = report.has_verdict() || report.has_blame() || report.has_sweep();
  int code = AlarmCount(report) > 0                ? kExitRegression
             : answers && report.problem().empty() ? kExitVerdict
                                                   : kExitNotMeasured;
  for (const pb::Sweep::Program& program : report.sweep().programs())
    code = WorseExitCode(code, int(program.exit_code()));
  return code;
}

// One sentence; or why there is no outcome, which may end with a log.
inline std::string SummaryOf(const pb::Report& report) {
  if (AlarmCount(report) > 0 && report.has_night()) return report.night().summary();
  if (!report.problem().empty()) return report.problem();
  if (report.has_sweep()) return report.sweep().summary();
  if (report.has_blame()) return report.blame().summary();
  return report.has_night() ? report.night().summary() : report.verdict().summary();
}

// Those of its workloads, or itself.
inline std::vector<const pb::Report*> PartsOf(const pb::Report& report) {
  if (!report.has_sweep()) return {&report};
  return {report.parts().pointer_begin(), report.parts().pointer_end()};
}

// "lua", or with a workload "lua/sort".
inline std::string ProgramName(const pb::CampaignSummary& campaign) {
  return campaign.name() + (campaign.workload().empty() ? "" : "/" + campaign.workload());
}

}  // namespace qaas
