#pragma once

#include <memory>

#include "common/placement/cpus.h"

struct hwloc_topology;

namespace qaas {

using Hwloc = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)>;

// The whole machine, whatever this process may use of it. Obeys HWLOC_SYNTHETIC.
Hwloc LoadHwloc();
// Without visiting the CPUs, older versions of hwloc cannot tell Intel's efficiency cores.
Topology TopologyOf(const Hwloc& hwloc, const std::vector<int>& efficiency_cpus = {});

}  // namespace qaas
