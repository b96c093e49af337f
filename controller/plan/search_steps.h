// The steps of a preset's search. Each adds itself to the state's record of it, and throws
// CannotGoOn where it has listed tasks. All indexes are of entries that have a tuning.
#pragma once

#include <cstddef>
#include <string>

#include "controller/plan/heats.h"

namespace qaas {

// These two take each compiler's best, best first, and return the same.
Entries TryOnLeaders(CampaignState& state, const SearchPlan& plan, const Entries& leaders,
                     const Entries& strict_leaders);
Entries TryOptions(CampaignState& state, const SearchPlan& plan, const Entries& leaders);

// These two return the variant that is then in front.
std::size_t TryMix(CampaignState& state, std::size_t leader);
std::size_t TrimToWhatMatters(CampaignState& state, const SearchPlan& plan, std::size_t leader);

// For the budget: guesses at the time of the mix, the trimming, and what follows the confirmation.
double MixSeconds(const CampaignState& state, std::size_t leader);
double TrimSeconds(const CampaignState& state, std::size_t leader);
double WorthSeconds(const CampaignState& state, std::size_t leader);

}  // namespace qaas
