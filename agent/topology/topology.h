#pragma once

#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;

namespace qaas {

// One hardware thread. CPUs that share a part have the same number for it.
struct Cpu {
  // As the kernel counts.
  int id = 0;
  int core = 0;
  int last_level_cache = 0;
  int numa_node = 0;
  int socket = 0;
  // Higher for performance cores than for efficiency cores.
  int kind = 0;
};

// Every CPU of the machine, with neighbours side by side.
using Topology = std::vector<Cpu>;

using Hwloc = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)>;

// The whole machine, whatever this process may use of it. Obeys HWLOC_SYNTHETIC.
Hwloc LoadHwloc();
Topology TopologyOf(const Hwloc& hwloc);

// "0-3,8".
std::string FormatCpus(std::vector<int> cpus);

}  // namespace qaas
