// From what an agent says of itself to what the controller keeps.
#pragma once

#include "controller/coordinate/policy.h"
#include "controller/schedule/demand.h"
#include "controller/store/fleet_records.h"
#include "controller/store/user_records.h"

namespace qaas {

// Throws UserError for an offer that breaks a limit. A user's own node is called USER/NAME, so it
// can take no other's place. One of an allocation has the job's id too.
NodeRow RowOf(const pb::Offer& offer, const Caller& caller, const Policy& policy,
              const pb::Allocation& allocation);
NodeTraits TraitsOf(const NodeRow& row, const Policy& policy);

}  // namespace qaas
