#include "agent/sample/perf_event.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace qaas {

namespace {

Descriptor OpenEvent(perf_event_attr attributes, pid_t thread, int cpu, int group_leader) {
  attributes.size = sizeof attributes;
  attributes.disabled = 1;
  attributes.exclude_hv = 1;
  return Descriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, thread, cpu, group_leader, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

Descriptor OpenForChildren(perf_event_attr attributes, int cpu, int group_leader) {
  attributes.inherit = 1;
  attributes.enable_on_exec = 1;
  return OpenEvent(attributes, 0, cpu, group_leader);
}

Descriptor KeepEventsWith(pid_t thread) {
  perf_event_attr nothing{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
  nothing.exclude_kernel = 1;
  return OpenEvent(nothing, thread, -1, -1);
}

}  // namespace qaas
