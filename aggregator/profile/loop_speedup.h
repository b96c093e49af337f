// Says whether two variants' times of one source loop compare, and by how much they differ.
#pragma once

#include <optional>
#include <string>

#include "aggregator/profile/loop_comparison.h"

namespace qaas {

struct LoopSpeedup {
  // Absent where there is a doubt, or where chance could explain the difference.
  std::optional<double> value;
  // Why the times do not compare, as a clause. Empty where they do.
  std::string doubt;
};

// Of `after` over `before`.
LoopSpeedup SpeedupOf(const ComparedLoop::Cell& before, const ComparedLoop::Cell& after);

}  // namespace qaas
