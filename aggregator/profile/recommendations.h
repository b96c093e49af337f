// The few things to do first, by their gain for the whole program.
#pragma once

#include <vector>

#include "aggregator/profile/loop_comparison.h"
#include "proto/report.pb.h"

namespace qaas {

// For the variant in `column`. None is better than one that its figures do not support.
std::vector<pb::Recommendation> Recommend(const std::vector<ComparedLoop>& loops,
                                          std::size_t column, const pb::Report& report);

}  // namespace qaas
