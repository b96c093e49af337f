// Says in words which functions account for the difference between two variants.
#pragma once

#include <cstddef>
#include <vector>

#include "aggregator/profile/comparison.h"
#include "proto/profile.pb.h"

namespace qaas {

struct ExplainedSide {
  const pb::Profile& profile;
  // Of the comparison.
  std::size_t column = 0;
  // Of a whole timed run.
  double seconds = 0;
};

// `differ` says whether the timed runs tell the two apart. Profiles alone never claim that.
pb::Explanation Explain(const std::vector<ComparedFunction>& rows, const ExplainedSide& variant,
                        const ExplainedSide& against, bool differ);

}  // namespace qaas
