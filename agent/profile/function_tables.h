// A profile by function, category and library.
#pragma once

#include <algorithm>

#include "agent/profile/site_seconds.h"
#include "proto/profile.pb.h"

namespace qaas {

template <typename Row>
void SortByShare(google::protobuf::RepeatedPtrField<Row>& rows) {
  std::stable_sort(rows.pointer_begin(), rows.pointer_end(),
                   [](const Row* a, const Row* b) { return a->share() > b->share(); });
}

// With the metrics that are shares of these.
void AddFunctionTables(const Samples& samples, const CodeMap& code, const SiteSeconds& seconds,
                       const Strings& fixed_categories, pb::Profile& profile);
void AddLibraries(const CodeMap& code, const SiteSeconds& seconds, pb::Profile& profile);

}  // namespace qaas
