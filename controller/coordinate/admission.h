// The command line checks what it sends, but a user can change it.
#pragma once

#include <ctime>
#include <functional>
#include <string>

#include "common/text.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Throws UserError for a campaign that no campaign file gives.
void CheckBounds(const pb::Campaign& campaign);
void CheckPriority(int priority);
// Gives the campaign its id, seed, time and results folder.
void Admit(pb::Campaign& campaign, std::time_t now,
           const std::function<bool(const std::string&)>& id_is_taken);
// The snapshot, the inputs and the references.
Strings BlobsOf(const pb::Campaign& campaign);

}  // namespace qaas
