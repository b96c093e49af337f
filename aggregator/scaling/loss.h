// Where a point loses time against perfect scaling from the reference point.
#pragma once

#include "proto/scaling.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// The sum of all its times.
double LengthOf(const pb::TimeSplit& split);

struct SplitPoint {
  const pb::TimeSplit& split;
  // Of a typical timed run, to which the split is scaled.
  double seconds = 0;
  // Time in which nothing ran is MPI's up to this.
  double mpi_floor_seconds = 0;
};

// Sets the row's loss, functions and loops. Perfect scaling would take `ideal_ratio` times the
// reference's time.
void AddLoss(const SplitPoint& point, const SplitPoint& reference, double ideal_ratio,
             pb::ScalingPoint& row);

}  // namespace qaas
