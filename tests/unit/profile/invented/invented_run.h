// A run that never happened, whose events go through the real tally and tables.
#pragma once

#include <map>
#include <string>

#include "agent/profile/tabulate.h"
#include "agent/sample/tally.h"

namespace qaas {

const CategoryRules& TestCategories();

// Process 1 has /build/solver, libgomp and libc mapped. A function is named by its module, as in
// "libc.so.6:memcpy", or else is in the solver. "solve+2" lies in the second of `loops`.
class InventedRun {
 public:
  explicit InventedRun(Nanos from = {}, Nanos period = std::chrono::milliseconds(1),
                       SliceLog slices = SliceLog());

  // Each function has 4096 addresses.
  RunAddress AddressOf(const std::string& function);
  void Add(Nanos time, std::uint32_t tid, const decltype(Event::what)& what, std::uint32_t pid = 1);
  // Thread n + 1 runs function n on CPU n, or sleeps where that is empty.
  void Run(const Strings& functions, Nanos length);
  Samples Finish();
  pb::ProfileResult Tabulated(Samples samples) const;
  pb::Profile Profile() { return Tabulated(Finish()).profile(); }

  Nanos now{};
  std::string producer = "GNU C17 12.2.0 -mtune=generic -march=x86-64 -g -O2";
  pb::CompiledFiles compiled;
  // The solver's, without their ids and shares.
  std::vector<pb::Loop> loops;
  std::string loops_problem;
  // Of every file.
  std::string source;

 private:
  pb::Analysis Analyze(const pb::AnalysisRequest& request) const;
  void AddLoops(const pb::AnalysisRequest& request, pb::Analysis& analysis) const;

  Nanos period_;
  Tally tally_;
  // By module.
  std::map<std::string, Strings> functions_;
};

// Throws where there is none.
const pb::FunctionProfile& FunctionIn(const pb::Profile& profile, const std::string& name);

}  // namespace qaas
