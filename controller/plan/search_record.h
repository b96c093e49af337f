// Puts the search's steps into words.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "controller/plan/heats.h"

namespace qaas {

// The step added the roster's entries from `first` on. `outcome` follows their tally.
void RecordStep(CampaignState& state, pb::Search::Step::Kind kind, std::size_t first,
                std::size_t leader, const std::string& outcome);
// "`-flto`, PGO and `-O3 over -O2` for `a.c`".
std::string PartsText(const CampaignState& state, const Tuning& tuning,
                      const std::vector<TuningPart>& parts);
// What each compiler's best has taken on, as a sentence. The two lists may differ in order.
std::string GainsText(const CampaignState& state, const Entries& before, const Entries& after);

}  // namespace qaas
