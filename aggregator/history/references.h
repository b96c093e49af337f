// How the references move. The controller's store and a folder of references both go by this.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/text.h"
#include "proto/queue.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// The blobs that they need.
std::set<std::string> BlobsOf(const pb::References& references);

// Does what the report's nights say. A reference that has moved since the campaign was submitted
// stays as it is.
void FollowNights(const pb::Report& report, pb::References& references);

struct Accepted {
  pb::References builds;
  pb::Acceptance told;
};

// The named variants' builds, or all that can be accepted. Throws UserError for a name that cannot
// be, and where there is none.
Accepted ChooseBuilds(const pb::Report& report, const Strings& variants);
void Replace(const pb::References& builds, pb::References& references);

}  // namespace qaas
