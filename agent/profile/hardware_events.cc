#include "agent/profile/hardware_events.h"

#include <perfmon/pfmlib_perf_event.h>
#include <sys/utsname.h>

#include <cstring>

#include "common/yaml/yaml_file.h"

namespace qaas {
namespace {

// The kernel knows these on every CPU, and they come first. Each pair makes a ratio.
enum Generic { kCycles, kInstructions, kCacheReferences, kCacheMisses, kBranches, kBranchMisses };

std::optional<CounterCode> CodeOf(const std::string& name) {
  perf_event_attr event{};
  pfm_perf_encode_arg_t encoding{.attr = &event, .size = sizeof encoding};
  if (pfm_get_os_event_encoding(name.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) !=
      PFM_SUCCESS) {
    return std::nullopt;
  }
  return CounterCode{event.type, event.config};
}

}  // namespace

HardwareEvents::HardwareEvents(const fs::path& flops_file) {
  for (const std::uint64_t config :
       {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_REFERENCES,
        PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
        PERF_COUNT_HW_BRANCH_MISSES}) {
    codes_.push_back({PERF_TYPE_HARDWARE, config, /*with_previous=*/codes_.size() % 2 == 1});
  }
  utsname system{};
  uname(&system);
  // An older kernel lets AMD's counter miss operations when many retire in one cycle.
  if (strverscmp(system.release, "5.6") < 0 || pfm_initialize() != PFM_SUCCESS) return;
  const std::size_t generic = codes_.size();
  for (const YamlNode& node : ReadYamlFile(flops_file).Items()) {
    const std::vector<YamlNode::Entry> set = node.Entries();
    for (const auto& [name, flops] : set) {
      const std::optional<CounterCode> code = CodeOf(name);
      if (!code) break;
      codes_.push_back(*code);
      flops_per_count_.push_back(flops.Number());
    }
    if (flops_per_count_.size() == set.size()) return;
    codes_.resize(generic);
    flops_per_count_.clear();
  }
}

void HardwareEvents::AddFigures(const std::vector<std::optional<double>>& counts, double seconds,
                                pb::ProfileMetrics& metrics) const {
  // Some virtual machines offer counters that never move.
  if (counts.size() != codes_.size() || counts[kCycles].value_or(0) <= 0) return;
  const auto has = [&](Generic part, Generic whole) {
    return counts[part].value_or(0) > 0 && counts[whole].value_or(0) > 0;
  };
  metrics.set_cycles(*counts[kCycles]);
  if (has(kInstructions, kCycles)) {
    metrics.set_instructions_per_cycle(*counts[kInstructions] / *counts[kCycles]);
  }
  if (has(kCacheMisses, kCacheReferences)) {
    metrics.set_cache_miss_ratio(std::min(1.0, *counts[kCacheMisses] / *counts[kCacheReferences]));
  }
  if (has(kBranchMisses, kBranches)) {
    metrics.set_branch_miss_ratio(std::min(1.0, *counts[kBranchMisses] / *counts[kBranches]));
  }
  double flops = 0;
  std::size_t next = counts.size() - flops_per_count_.size();
  for (const double weight : flops_per_count_) {
    const std::optional<double>& count = counts[next++];
    if (!count) return;
    flops += weight * *count;
  }
  if (flops > 0 && seconds > 0) metrics.set_gflops(flops / seconds / 1e9);
}

}  // namespace qaas
