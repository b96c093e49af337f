// What a run's figures say about its use of the CPUs that it was given.
#pragma once

#include <string>
#include <vector>

#include "agent/process/launch.h"
#include "common/placement/placement.h"
#include "common/text.h"

namespace qaas {

// Why the run did not have its placement, or empty. A runtime narrows each thread's mask, so
// subsets will do. `ranks` has one for each of the seating's.
std::string PlacementFault(const Seating& seating, const std::vector<Launched>& ranks, bool mpi);

// Sentences that hold no measured figure, so that those of many runs can be merged.
Strings CpuFindings(const Seating& seating, const std::vector<Launched>& ranks);
// Likewise, on CPUs that were mostly idle. A scaling study has better ways to tell why.
Strings IdleFindings(const Seating& seating, const std::vector<Launched>& ranks);

}  // namespace qaas
