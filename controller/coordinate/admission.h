// The command line and qaas-task check what they send, but a user can change both.
#pragma once

#include <ctime>
#include <functional>
#include <string>

#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Throws UserError for a campaign that no campaign file gives.
void CheckBounds(const pb::Campaign& campaign);
// Gives the campaign its id, seed, time and results folder.
void Admit(pb::Campaign& campaign, std::time_t now,
           const std::function<bool(const std::string&)>& id_is_taken);
// The snapshot, the inputs and the references.
Strings BlobsOf(const pb::Campaign& campaign);

// Empty where the result is one that the task could give.
std::string FaultIn(const pb::TaskResult& result, const pb::Task& task);

}  // namespace qaas
