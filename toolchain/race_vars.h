#pragma once

#include "proto/campaign.pb.h"

namespace qaas {

// The point of a study whose vars the race takes, where no variant gives them: the first of those
// most like `run`, in ranks, then threads, then placement. Null where the race needs none.
const pb::Layout* PointLendingVars(const pb::Campaign& campaign);

}  // namespace qaas
