#pragma once

#include <string>
#include <vector>

#include "proto/machine.pb.h"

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

// With neighbours side by side.
using Topology = std::vector<Cpu>;

// Lists the machine's CPUs, and marks those in `offered`.
void SetCpus(const Topology& topology, const std::vector<int>& offered, pb::Machine& machine);
// Those in the agent's mask.
Topology OfferedBy(const pb::Machine& machine);

std::size_t CoreCount(const Topology& cpus);

// "0-3,8".
std::string FormatCpus(std::vector<int> cpus);

}  // namespace qaas
