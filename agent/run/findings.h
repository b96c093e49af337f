// What a run's figures say about its use of the CPUs that it was given.
#pragma once

#include <vector>

#include "agent/process/launch.h"
#include "common/text.h"

namespace qaas {

// A runtime narrows each thread's mask, so a subset will do.
bool StayedWithin(const std::vector<int>& placement, const Launched& launched);

// Sentences that hold no measured figure, so that those of many runs can be merged.
Strings CpuFindings(const std::vector<int>& placement, const Launched& launched);

}  // namespace qaas
