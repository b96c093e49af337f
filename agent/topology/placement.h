#pragma once

#include <vector>

#include "agent/topology/topology.h"

namespace qaas {

enum class Placement { kSpread, kCompact };

// One of the `offered` CPUs for each thread, with neighbours side by side. All are of the fastest
// kind that has enough, and no core gets a second thread while another has none.
// Throws UserError where there are too few.
std::vector<int> PlaceThreads(const Topology& topology, const std::vector<int>& offered,
                              std::size_t threads, Placement placement);

}  // namespace qaas
