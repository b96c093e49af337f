// Runs qaas and perf on a command, as users with different rights.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/text.h"
#include "proto/profile.pb.h"

namespace qaas {

struct Rights {
  std::string title;
  // Go before qaas, and before perf.
  Strings for_qaas;
  Strings for_perf;
};

struct Profiled {
  // Of all samples, by function.
  std::map<std::string, double> shares;
  // The functions of the programs, and not of their libraries, as parts of the time outside the
  // kernel. An ordinary user's perf sees no other.
  std::map<std::string, double> program_shares;
  std::string output;
};

class Profilers {
 public:
  Profilers();

  // One of tests/programs.
  fs::path Build(const std::string& name) const;
  const std::vector<Rights>& rights() const { return rights_; }

  pb::Profile ProfileOf(const Rights& rights, const Strings& command,
                        std::string* output = nullptr) const;
  Profiled Qaas(const Rights& rights, const Strings& command) const;
  // With its defaults. Returns the output.
  std::string PerfRecord(const Rights& rights, const Strings& command) const;
  // Both on one and the same run.
  std::pair<Profiled, Profiled> QaasUnderPerf(const Rights& rights, const Strings& command) const;
  // Of `perf report` on the last recording.
  double PerfReportSeconds(const Rights& rights, const Strings& options) const;
  // From the program's end until qaas has written its report and exited.
  double QaasAnalysisSeconds(const Rights& rights, const Strings& command) const;

 private:
  Strings Recorder(const Rights& rights) const;
  std::string PerfReport(const Rights& rights, const Strings& options) const;

  TemporaryFolder folder_;
  std::vector<Rights> rights_;
};

// Its standard output. Throws where it fails.
std::string OutputOf(const Strings& command);

}  // namespace qaas
