#include "agent/topology/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

using Part = int Cpu::*;
constexpr std::array<Part, 3> kSharedParts = {&Cpu::socket, &Cpu::numa_node,
                                              &Cpu::last_level_cache};

std::map<int, Topology> GroupBy(const Topology& cpus, Part part) {
  std::map<int, Topology> groups;
  for (const Cpu& cpu : cpus) groups[cpu.*part].push_back(cpu);
  return groups;
}

// Takes turns among the sockets, within each among its NUMA nodes, and so on.
Topology TakingTurns(const Topology& cpus, std::span<const Part> parts) {
  if (parts.empty()) return cpus;
  std::map<int, Topology> groups = GroupBy(cpus, parts.front());
  for (auto& [number, group] : groups) group = TakingTurns(group, parts.subspan(1));
  Topology order;
  for (std::size_t turn = 0; order.size() < cpus.size(); ++turn) {
    for (const auto& [number, group] : groups) {
      if (turn < group.size()) order.push_back(group[turn]);
    }
  }
  return order;
}

// The first CPU of each core, then the second of each, and so on.
std::map<int, Topology> BySiblingRank(const Topology& cpus) {
  std::map<int, int> seen_of_core;
  std::map<int, Topology> ranks;
  for (const Cpu& cpu : cpus) ranks[seen_of_core[cpu.core]++].push_back(cpu);
  return ranks;
}

Topology UsableCpus(Topology cpus, const std::vector<int>& offered, std::size_t threads) {
  const std::set<int> mask(offered.begin(), offered.end());
  std::erase_if(cpus, [&](const Cpu& cpu) { return !mask.contains(cpu.id); });
  const std::map<int, Topology> kinds = GroupBy(cpus, &Cpu::kind);
  std::size_t most = 0;
  for (auto kind = kinds.rbegin(); kind != kinds.rend(); ++kind) {
    if (kind->second.size() >= threads) return kind->second;
    most = std::max(most, kind->second.size());
  }
  throw UserError(fmt::format(
      "run.threads is {}, but this node offers {}{} (its mask is {}); ask for fewer threads, "
      "or start qaas with more CPUs",
      threads, CountOf(most, "CPU"),
      kinds.size() > 1 ? " of one kind, and performance and efficiency cores are never mixed" : "",
      FormatCpus(offered)));
}

}  // namespace

std::vector<int> PlaceThreads(const Topology& topology, const std::vector<int>& offered,
                              std::size_t threads, Placement placement) {
  const Topology usable = UsableCpus(topology, offered, threads);
  std::set<int> chosen;
  for (const auto& [rank, cpus] : BySiblingRank(usable)) {
    for (const Cpu& cpu :
         placement == Placement::kSpread ? TakingTurns(cpus, kSharedParts) : cpus) {
      if (chosen.size() < threads) chosen.insert(cpu.id);
    }
  }
  std::vector<int> placed;
  for (const Cpu& cpu : usable) {
    if (chosen.contains(cpu.id)) placed.push_back(cpu.id);
  }
  return placed;
}

}  // namespace qaas
