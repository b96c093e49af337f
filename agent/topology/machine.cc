#include "agent/topology/machine.h"

#include <fmt/format.h>
#include <hwloc.h>
#include <sys/utsname.h>

#include <algorithm>
#include <map>

#include "agent/launch/affinity.h"
#include "agent/sample/system_cpus.h"
#include "agent/topology/topology.h"
#include "common/account.h"
#include "common/blobs/digest.h"
#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

// Empty where this kernel has no such file.
std::string Setting(const fs::path& file) {
  try {
    return Printable(Trim(ReadFile(file)));
  } catch (const std::system_error&) {
    return "";
  }
}

// The value of the first line of the form "name : value" or "name=value".
std::string Field(const std::string& text, std::string_view name, char separator) {
  for (const std::string_view line : Split(text, '\n')) {
    const std::size_t at = line.find(separator);
    if (at != line.npos && Trim(line.substr(0, at)) == name) {
      return std::string(Trim(line.substr(at + 1)));
    }
  }
  return "";
}

std::string Between(const std::string& text, char open, char close) {
  const std::size_t begin = text.find(open) + 1;
  return text.substr(begin, text.find(close, begin) - begin);
}

// Arm's kernels give numbers in place of a name.
std::string CpuModel(const std::string& cpuinfo) {
  const std::string part = Field(cpuinfo, "CPU part", ':');
  if (part.empty()) return Field(cpuinfo, "model name", ':');
  return fmt::format("Arm implementer {}, part {}", Field(cpuinfo, "CPU implementer", ':'), part);
}

// Only what a compiler can use: the other flags come and go with kernel and microcode.
Strings InstructionSets(const std::string& cpuinfo) {
  static const Strings x86 = Split(
      "sse* ssse3 pni avx* amx* apx* fma* f16c bmi* abm adx aes vaes *pclmulqdq gfni sha_ni popcnt "
      "movbe movdir* xop tbm cx16",
      ' ');
  static const Strings arm = Split(
      "fp fphp asimd* sve* sme* atomics aes pmull sha* sm3 sm4 crc32 fcma jscvt *lrcpc* i8mm *bf16 "
      "flagm* frint mops",
      ' ');
  const std::string features = Field(cpuinfo, "Features", ':');
  Strings names = Split(features.empty() ? Field(cpuinfo, "flags", ':') : features, ' ');
  std::erase_if(names, [&](const std::string& name) {
    return !MatchesAny(features.empty() ? x86 : arm, name);
  });
  std::ranges::sort(names);
  return names;
}

void AddCaches(hwloc_topology_t hwloc, pb::Machine& machine) {
  std::map<std::pair<std::string, std::uint64_t>, std::uint32_t> counts;
  for (int depth = 0; depth < hwloc_topology_get_depth(hwloc); ++depth) {
    if (hwloc_obj_type_is_dcache(hwloc_get_depth_type(hwloc, depth)) == 0) continue;
    hwloc_obj_t object = nullptr;
    while ((object = hwloc_get_next_obj_by_depth(hwloc, depth, object)) != nullptr) {
      const auto& cache = object->attr->cache;
      ++counts[{fmt::format("L{}{}", cache.depth, cache.type == HWLOC_OBJ_CACHE_DATA ? "d" : ""),
                cache.size}];
    }
  }
  for (const auto& [name_and_size, count] : counts) {
    pb::Machine::Cache& cache = *machine.add_caches();
    cache.set_name(name_and_size.first);
    cache.set_bytes(name_and_size.second);
    cache.set_count(count);
  }
}

void AddTopology(pb::Machine& machine) {
  const Hwloc hwloc = LoadHwloc();
  SetCpus(TopologyOf(hwloc, EfficiencyCpus()), OfferedCpus(), machine);
  const auto count = [&](hwloc_obj_type_t type) {
    return std::max(1, hwloc_get_nbobjs_by_type(hwloc.get(), type));
  };
  machine.set_sockets(count(HWLOC_OBJ_PACKAGE));
  machine.set_numa_nodes(count(HWLOC_OBJ_NUMANODE));
  machine.set_cores(count(HWLOC_OBJ_CORE));
  machine.set_hardware_threads(count(HWLOC_OBJ_PU));
  machine.set_memory_bytes(hwloc_get_root_obj(hwloc.get())->total_memory);
  AddCaches(hwloc.get(), machine);
}

void AddSystem(pb::Machine& machine) {
  utsname names{};
  if (uname(&names) != 0) ThrowErrno("cannot name this machine");
  machine.set_host(HostName());
  machine.set_architecture(names.machine);
  machine.set_kernel(Printable(names.release));
  machine.set_operating_system(
      Between(Field(Setting("/etc/os-release"), "PRETTY_NAME", '='), '"', '"'));

  const std::vector<int> offered = OfferedCpus();
  const fs::path frequency = fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq", offered.front());
  machine.set_frequency_driver(Setting(frequency / "scaling_driver"));
  machine.set_frequency_governor(Setting(frequency / "scaling_governor"));
  machine.set_huge_pages(Between(Setting("/sys/kernel/mm/transparent_hugepage/enabled"), '[', ']'));
  const std::string paranoid = Setting("/proc/sys/kernel/perf_event_paranoid");
  if (!paranoid.empty()) machine.set_perf_event_paranoid(std::stoi(paranoid));
}

}  // namespace

pb::Machine DescribeMachine() {
  pb::Machine machine;
  AddSystem(machine);
  AddTopology(machine);
  const std::string cpuinfo = Setting("/proc/cpuinfo");
  machine.set_cpu_model(CpuModel(cpuinfo));
  for (const std::string& name : InstructionSets(cpuinfo)) machine.add_instruction_sets(name);
  machine.set_node_class(NodeClass(machine));
  return machine;
}

std::string NodeClass(const pb::Machine& machine) {
  Hasher hasher;
  hasher.FeedField(machine.cpu_model());
  hasher.FeedField(Join(machine.instruction_sets(), " "));
  hasher.FeedField(fmt::format("{} {} {} {}", machine.sockets(), machine.numa_nodes(),
                               machine.cores(), machine.hardware_threads()));
  for (const pb::Machine::Cache& cache : machine.caches()) {
    hasher.FeedField(fmt::format("{} {} {}", cache.name(), cache.bytes(), cache.count()));
  }
  return machine.architecture() + "-" + hasher.Finish().substr(0, 12);
}

std::vector<int> OfferedCpus() { return AffinityOf(0); }

}  // namespace qaas
