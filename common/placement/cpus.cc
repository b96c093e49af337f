#include "common/placement/cpus.h"

#include <algorithm>
#include <set>

#include "common/text.h"

namespace qaas {

void SetCpus(const Topology& topology, const std::vector<int>& offered, pb::Machine& machine) {
  machine.set_offered_cpus(FormatCpus(offered));
  machine.clear_cpus();
  for (const Cpu& cpu : topology) {
    pb::Machine::Cpu& listed = *machine.add_cpus();
    listed.set_id(cpu.id);
    listed.set_core(cpu.core);
    listed.set_last_level_cache(cpu.last_level_cache);
    listed.set_numa_node(cpu.numa_node);
    listed.set_socket(cpu.socket);
    listed.set_kind(cpu.kind);
    listed.set_offered(std::ranges::count(offered, cpu.id) > 0);
  }
}

Topology OfferedBy(const pb::Machine& machine) {
  Topology offered;
  for (const pb::Machine::Cpu& cpu : machine.cpus()) {
    if (!cpu.offered()) continue;
    offered.push_back(
        {cpu.id(), cpu.core(), cpu.last_level_cache(), cpu.numa_node(), cpu.socket(), cpu.kind()});
  }
  return offered;
}

std::size_t CoreCount(const Topology& cpus) {
  std::set<int> cores;
  for (const Cpu& cpu : cpus) cores.insert(cpu.core);
  return cores.size();
}

std::string FormatCpus(std::vector<int> cpus) {
  std::ranges::sort(cpus);
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    ranges.push_back(std::to_string(cpus[first]) +
                     (last > first ? "-" + std::to_string(cpus[last]) : ""));
  }
  return Join(ranges, ",");
}

}  // namespace qaas
