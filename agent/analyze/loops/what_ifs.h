#pragma once

#include "agent/analyze/loops/dependence.h"
#include "agent/analyze/loops/priced_path.h"

namespace qaas {

// Needs the loop's cycles, paths and `counted`.
void AddWhatIfs(const PricedPath& path, const LoopDependence& dependence, Processor& processor,
                pb::Loop& loop);

}  // namespace qaas
