// One campaign, night after night, through the real planner and the real rules for references.
#pragma once

#include <map>

#include "tests/unit/plan/simulation.h"

namespace qaas {

class Nights {
 public:
  // The variants are `orig`, v1, v2 and so on.
  explicit Nights(int variants, std::uint64_t seed = 1);

  // From now on the variant has other code, which takes so many times as long as its first.
  void Change(const std::string& variant, double cost);
  // `prepare` may set the simulation up further.
  pb::Report Next(const std::function<void(Simulation&)>& prepare = nullptr);
  // The first night.
  pb::Report Record();
  int RunsIn(pb::RoundTask::Phase phase) const;
  std::string ReferenceOf(const std::string& variant) const;

  pb::Campaign campaign;
  pb::References references;
  Noise noise{.run = 0.005};
  // Slows every run of a night alike.
  double machine = 1;
  // The last night's.
  History history;

 private:
  std::map<std::string, std::string> identities_;
  std::map<std::string, double> costs_;
  int count_ = 0;
};

const pb::Night::Entry& SeriesOf(const pb::Report& report, const std::string& variant);

}  // namespace qaas
