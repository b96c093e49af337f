#include "agent/topology/topology.h"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

struct CoreKind {
  std::string type;
  double megahertz = 0;
  double capacity = 0;
};

CoreKind DescribeKind(hwloc_topology_t machine, int index) {
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  hwloc_cpukinds_get_info(machine, index, nullptr, nullptr, &count, &infos, 0);
  CoreKind kind;
  for (const hwloc_info_s& info : std::span(infos, count)) {
    const std::string_view name = info.name;
    if (name == "CoreType") kind.type = info.value;
    if (name == "FrequencyMaxMHz") kind.megahertz = std::atof(info.value);
    if (name == "LinuxCapacity") kind.capacity = std::atof(info.value);
  }
  return kind;
}

// hwloc also tells apart cores of one design of which some boost a little higher.
bool SameDesign(const CoreKind& a, const CoreKind& b) {
  const auto near = [](double x, double y) { return std::min(x, y) >= 0.85 * std::max(x, y); };
  return a.type == b.type && near(a.megahertz, b.megahertz) && near(a.capacity, b.capacity);
}

// hwloc lists kinds from the slowest to the fastest.
int KindOf(hwloc_topology_t machine, hwloc_obj_t cpu) {
  const int own = hwloc_cpukinds_get_by_cpuset(machine, cpu->cpuset, 0);
  int first = std::max(own, 0);
  while (first > 0 && SameDesign(DescribeKind(machine, first - 1), DescribeKind(machine, first))) {
    --first;
  }
  return first;
}

int IndexOfAncestor(hwloc_topology_t machine, hwloc_obj_t cpu, hwloc_obj_type_t type,
                    int without_one) {
  const hwloc_obj* ancestor = hwloc_get_ancestor_obj_by_type(machine, type, cpu);
  return ancestor != nullptr ? static_cast<int>(ancestor->logical_index) : without_one;
}

}  // namespace

Hwloc LoadHwloc() {
  hwloc_topology_t machine = nullptr;
  if (hwloc_topology_init(&machine) != 0) ThrowErrno("cannot start hwloc");
  Hwloc owned(machine, hwloc_topology_destroy);
  // Otherwise hwloc visits every CPU, those on which another agent times a program too.
  hwloc_topology_set_flags(
      machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(machine) != 0) ThrowErrno("cannot read the machine's topology");
  return owned;
}

Topology TopologyOf(const Hwloc& hwloc, const std::vector<int>& efficiency_cpus) {
  hwloc_topology_t machine = hwloc.get();
  Topology topology;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, cpu)) != nullptr) {
    const int id = static_cast<int>(cpu->os_index);
    const bool outranks = !efficiency_cpus.empty() && std::ranges::count(efficiency_cpus, id) == 0;
    const int kinds_below = outranks ? std::max(hwloc_cpukinds_get_nr(machine, 0), 1) : 0;
    topology.push_back({.id = id,
                        .core = IndexOfAncestor(machine, cpu, HWLOC_OBJ_CORE, -1 - id),
                        .last_level_cache = IndexOfAncestor(machine, cpu, HWLOC_OBJ_L3CACHE, -1),
                        .numa_node = hwloc_bitmap_first(cpu->nodeset),
                        .socket = IndexOfAncestor(machine, cpu, HWLOC_OBJ_PACKAGE, 0),
                        .kind = kinds_below + KindOf(machine, cpu)});
  }
  return topology;
}

}  // namespace qaas
