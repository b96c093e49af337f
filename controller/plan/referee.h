// What the race's runs so far say about its variants.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "controller/plan/campaign_state.h"

namespace qaas {

struct Placed : Standing {
  std::size_t index = 0;
};

class Referee {
 public:
  explicit Referee(const CampaignState& state);

  // Best first, without those that failed or have not raced.
  std::vector<Placed> Rank(const std::vector<std::size_t>& variants) const;
  // All that can be ranked, the baseline aside.
  std::vector<Placed> RankAll() const;
  // It must have raced.
  const Placed& baseline() const { return baseline_; }
  double margin() const { return margin_; }

  // Both forgive it its worst run, so that one stall never decides.
  // It is clear that `variant` is not better than `leader` by more than the margin.
  bool CannotBeat(const Placed& variant, const Placed& leader) const;
  // That, and it is worse by more than the margin.
  bool Behind(const Placed& variant, const Placed& leader) const;
  // How many runs CannotBeat would need, if the gap stays. Needs a measured noise.
  double RunsToSettle(const Placed& variant, const Placed& leader) const;

  // The leader; or, of those that gain as much, the one with strict math and the fewest flags.
  const Placed& Prefer(const std::vector<Placed>& ranked) const;
  std::size_t PairsToConfirm(const Placed& challenger) const;

 private:
  double StandardError(const Placed& a, const Placed& b) const;

  const CampaignState& state_;
  double margin_;
  std::optional<double> noise_;
  double clear_multiple_ = 0;
  Placed baseline_;
};

}  // namespace qaas
