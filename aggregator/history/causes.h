// Where a slowdown's time went.
#pragma once

#include <vector>

#include "proto/series.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct ProfiledSide {
  // At least one. All but the last are whole.
  const std::vector<const pb::ProfileResult*>& results;
  // Of a timed run.
  double seconds = 0;
};

// Sets the regression's `functions` and `causes`.
void FindCauses(const ProfiledSide& reference, const ProfiledSide& tonight,
                pb::Regression& regression);

}  // namespace qaas
