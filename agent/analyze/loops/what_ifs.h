#pragma once

#include "agent/analyze/loops/dependence.h"
#include "agent/analyze/loops/priced_path.h"

namespace qaas {

// Needs the loop's cycles, paths and `counted`. A loop that `is_short` has too few
// iterations for vectors.
void AddWhatIfs(const PricedPath& path, const LoopDependence& dependence, bool is_short,
                Processor& processor, pb::Loop& loop);

}  // namespace qaas
