#pragma once

#include <memory>

#include "common/placement/cpus.h"

struct hwloc_topology;

namespace qaas {

using Hwloc = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)>;

// The whole machine, whatever this process may use of it. Obeys HWLOC_SYNTHETIC.
Hwloc LoadHwloc();
Topology TopologyOf(const Hwloc& hwloc);

}  // namespace qaas
