// Which CPUs a run gets. The planner and the agents both ask.
#pragma once

#include <cstdint>
#include <vector>

#include "common/placement/cpus.h"
#include "proto/campaign.pb.h"

namespace qaas {

// For each rank a CPU for each thread, with neighbours side by side. Without MPI there is one list.
using Seating = std::vector<std::vector<int>>;

// The campaign's own.
pb::Layout LayoutOf(const pb::Run& run);
// On all of its nodes together.
std::uint64_t CpuCountOf(const pb::Layout& layout);
std::uint32_t NodeCountOf(const pb::Layout& layout);
// Of those that are listed, and at least 1.
std::uint32_t Largest(const pb::Study::Counts& counts);
// One node's part of a layout. Ranks go in blocks, and the first nodes have any that are left over.
pb::Layout ShareOf(const pb::Layout& layout, std::uint32_t node);

// On one node. All CPUs are of the fastest kind that has enough, and no core gets a second thread
// while another has none. Ranks share no core unless they must. Given that, each stays within a
// NUMA node if all can, or else within a socket if all can. Throws UserError where there are too
// few.
Seating Place(const Topology& offered, const pb::Layout& layout);
std::vector<int> AllCpus(const Seating& seating);

// 1, the powers of two, the NUMA nodes' and sockets' boundaries, and all cores of the fastest kind.
std::vector<std::uint32_t> TellingCoreCounts(const Topology& offered);

}  // namespace qaas
