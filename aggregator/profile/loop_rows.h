// What a report says of the loops that were compared.
#pragma once

#include <string>
#include <vector>

#include "aggregator/profile/loop_comparison.h"

namespace qaas {

// The largest, of those that have a source line.
std::vector<pb::LoopComparisonRow> LoopRowsOf(const std::vector<ComparedLoop>& loops);

// A sentence on the loop that accounts for the seconds that `function` saves in `column`, against
// the first. A loss is negative. Empty where no loop does.
std::string LoopBehind(const std::string& function, double saved, std::size_t column,
                       const std::vector<ComparedLoop>& loops);

}  // namespace qaas
