// What a report comes to. The exit code and every format take it from here, and so agree.
#pragma once

#include <algorithm>

#include "proto/report.pb.h"

namespace qaas {

inline constexpr int kExitVerdict = 0;
inline constexpr int kExitRegression = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitNotMeasured = 3;

inline bool IsAlarm(pb::Regression::Kind kind) {
  return kind >= pb::Regression::SLOWER && kind != pb::Regression::UNRESOLVED;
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
  const bool answers = report.has_verdict() || report.has_blame() || report.has_sweep();
  int code = AlarmCount(report) > 0                ? kExitRegression
             : answers && report.problem().empty() ? kExitVerdict
                                                   : kExitNotMeasured;
  for (const pb::Sweep::Program& program : report.sweep().programs())
    code = WorseExitCode(code, int(program.exit_code()));
  return code;
}

// "lua", or with a workload "lua/sort".
inline std::string ProgramName(const pb::CampaignSummary& campaign) {
  return campaign.name() + (campaign.workload().empty() ? "" : "/" + campaign.workload());
}

}  // namespace qaas
