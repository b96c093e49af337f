#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include "agent/sample/samples.h"

namespace qaas {

// Joins the samples of a run's ranks, whose profiles start at the same moment.
class RankMerger {
 public:
  void Add(Samples samples, std::uint32_t rank);
  Samples Finish() &&;

 private:
  std::vector<std::uint32_t> AddSites(const Samples& samples);
  void AddSums(const Samples& samples);
  void AddSlices(const Samples& samples, const std::vector<std::uint32_t>& sites);

  Samples all_;
  std::uint32_t ranks_ = 0;
  std::uint32_t next_process_ = 0;
  std::map<std::pair<std::string, std::string>, std::uint32_t> modules_;
  std::map<std::tuple<std::uint32_t, std::uint64_t, Samples::Site::Mode>, std::uint32_t> sites_;
};

// For a rank of another node: takes its files for ours of the same path, size and time.
void RecogniseCopies(Samples& samples);

// Starts the profile with its first thread. That of ranks on several nodes began before their
// launch.
void DropLeadIn(Samples& samples);

}  // namespace qaas
