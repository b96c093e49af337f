// Where a slowdown's time went.
#pragma once

#include "proto/series.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct ProfiledSide {
  const pb::ProfileResult& result;
  // Of a timed run.
  double seconds = 0;
};

// Sets the regression's `functions` and `causes`.
void FindCauses(const ProfiledSide& reference, const ProfiledSide& tonight,
                pb::Regression& regression);

}  // namespace qaas
