// Tells a reduction, whose order may change, from a recurrence.
#pragma once

#include <set>
#include <vector>

#include "agent/analyze/loops/evolution.h"
#include "proto/loops.pb.h"

namespace qaas {

// Values that are each made, in the end, from all the others.
using ValueCycle = std::set<ValueId>;

// One for each of the loop's cycles.
std::vector<pb::Loop::Dependence> KindsOfCycles(const std::vector<ValueCycle>& cycles,
                                                const LoopBody& body, const Evolution& evolution);

}  // namespace qaas
