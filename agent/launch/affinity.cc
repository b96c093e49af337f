#include "agent/launch/affinity.h"

#include <sched.h>

#include <array>

#include "common/errors.h"

namespace qaas {
namespace {

// One cpu_set_t ends at 1024, and Linux at 8192.
constexpr int kMostCpus = 8192;
using Mask = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

}  // namespace

std::optional<std::vector<int>> AffinityIfAlive(pid_t thread) {
  Mask mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return std::nullopt;
  const std::size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  std::vector<int> cpus;
  for (int cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> AffinityOf(pid_t thread) {
  std::optional<std::vector<int>> cpus = AffinityIfAlive(thread);
  if (!cpus) ThrowErrno("cannot read a CPU mask");
  return std::move(*cpus);
}

bool BindTo(const std::vector<int>& cpus) {
  Mask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

}  // namespace qaas
