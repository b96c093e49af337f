#pragma once

#include <functional>
#include <string>

#include "common/text.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Gives the campaign its id, seed, time, owner and results folder.
void Admit(pb::Campaign& campaign, const std::function<bool(const std::string&)>& id_is_taken);

// The snapshot and the inputs.
Strings BlobsOf(const pb::Campaign& campaign);

}  // namespace qaas
