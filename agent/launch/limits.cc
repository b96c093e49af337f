#include "agent/launch/limits.h"

#include <unistd.h>

#include <algorithm>

#include "common/errors.h"

namespace qaas {
namespace {

rlimit LimitOf(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) ThrowErrno("cannot read a resource limit");
  return limit;
}

void SetSoftLimit(int resource, rlim_t soft) {
  rlimit limit = LimitOf(resource);
  limit.rlim_cur = std::min(soft, limit.rlim_max);
  if (setrlimit(resource, &limit) != 0) ThrowErrno("cannot set a resource limit");
}

}  // namespace

rlim_t StackLimit(rlimit inherited, rlim_t memory_bytes, rlim_t address_space_limit) {
  constexpr rlim_t kWanted = rlim_t{1} << 30;
  // The kernel refuses a stack that is larger than memory, and `ulimit -v` counts every thread's.
  const rlim_t affordable =
      std::min({kWanted, memory_bytes / 2, address_space_limit / 512, inherited.rlim_max});
  return std::max(inherited.rlim_cur, affordable);
}

void SetProgramLimits() {
  const rlim_t memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  SetSoftLimit(RLIMIT_STACK,
               StackLimit(LimitOf(RLIMIT_STACK), memory_bytes, LimitOf(RLIMIT_AS).rlim_cur));
  // Where dumps are piped to a collector the kernel ignores a limit of 0, and takes 1 to mean none.
  SetSoftLimit(RLIMIT_CORE, 1);
}

}  // namespace qaas
