// Builds and runs mixtures of the baseline, which is the good variant, and a bad one.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "controller/plan/campaign_state.h"
#include "controller/plan/culprit_search.h"

namespace qaas {

// Ends the campaign, and throws.
[[noreturn]] void GiveUp(CampaignState& state, const std::string& why);
// Builds the roster's entry.
void AwaitBuild(CampaignState& state, std::size_t index, const std::string& doing);
// Over the baseline, from all of the entry's pairs in that phase. Absent if it fails.
std::optional<Slowdown> AwaitPairs(CampaignState& state, pb::RoundTask::Phase phase,
                                   std::size_t index, std::size_t pairs, const std::string& doing);

class Mixtures {
 public:
  // `blame` has its symptom and slowdown, and gets the steps. Each mixture has so many `runs`:
  // pairs for a slowdown.
  Mixtures(CampaignState& state, std::size_t bad, std::size_t runs, pb::Blame& blame);

  const Strings& files() const { return files_; }
  std::optional<double> ShareOf(const Mixture& mixture);
  // These two are for one that has been asked for, and was built.
  bool HasGoodCode(const Mixture& mixture) const;
  // The same build as an entrant that has not run.
  std::size_t Afresh(const Mixture& mixture);
  // Whether the entrant fails in any of its runs.
  bool Fails(std::size_t index, const std::string& doing);
  // Of the last that did not build.
  const std::string& build_failure() const { return build_failure_; }

 private:
  pb::Recipe RecipeOf(const Mixture& mixture) const;
  double Measure(std::size_t index, const std::string& doing);

  CampaignState& state_;
  std::size_t bad_;
  std::size_t runs_;
  pb::Blame& blame_;
  // Of either variant.
  Strings files_;
  std::map<Mixture, std::size_t> entries_;
  std::map<std::string, double> shares_by_identity_;
  std::string build_failure_;
};

}  // namespace qaas
