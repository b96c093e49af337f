#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/analyze/analyze.h"
#include "common/text.h"
#include "tests/support/testing.h"

namespace qaas {

// The loops of a file, by the source name of their machine function.
class AnalysedLoops {
 public:
  // Builds subjects/SOURCE into a shared library. `compiler` has the flags too.
  AnalysedLoops(const std::string& compiler, const std::string& source, const std::string& cpu,
                const std::string& link_flags = "");
  AnalysedLoops(const fs::path& file, const std::string& cpu);

  const pb::Analysis& analysis() const { return analysis_; }
  // By address.
  const std::vector<pb::Loop>& In(const std::string& function) const;
  // Throws unless there is just one.
  const pb::Loop& Only(const std::string& function) const;
  // With half of the time at each of these symbols.
  pb::Analysis WithSamplesAt(const Strings& symbols) const;

  const fs::path& file() const { return file_; }
  // Again, as after stripping it. The names are those from before.
  void Analyse();

 private:
  void ReadSymbols();
  pb::AnalysisRequest Request() const;

  TemporaryFolder folder_;
  fs::path file_;
  std::string cpu_;
  std::map<std::uint64_t, std::string> functions_;
  std::map<std::uint64_t, std::uint64_t> offsets_;
  pb::Analysis analysis_;
  std::map<std::string, std::vector<pb::Loop>> loops_;
};

fs::path LoopSubject(const std::string& name);
// "UNIT 8, INDIRECT".
std::string StridesOf(const pb::Loop& loop);
// "CALLS 1, PATHS 2", with their points.
std::string PointsOf(const pb::Loop& loop);

}  // namespace qaas
