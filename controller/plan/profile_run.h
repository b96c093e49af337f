#pragma once

#include <cstddef>

#include "controller/plan/campaign_state.h"

namespace qaas {

void FillProfileTask(const Entry& entry, pb::RoundTask::Entrant entrant,
                     const std::string& reference_digest, pb::Task& task);

// An earlier phase has taken its first, so that it costs no more time.
bool HasProfile(const CampaignState& state, std::size_t index);
// A variant's sampled run of that number, whichever phase asks first. Null if its task is now
// listed.
const pb::ProfileResult* TakeProfile(CampaignState& state, std::size_t index,
                                     std::size_t number = 0);

}  // namespace qaas
