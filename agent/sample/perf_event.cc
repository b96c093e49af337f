#include "agent/sample/perf_event.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace qaas {

Descriptor OpenForChildren(perf_event_attr attributes, int cpu) {
  attributes.size = sizeof attributes;
  attributes.disabled = 1;
  attributes.inherit = 1;
  attributes.enable_on_exec = 1;
  attributes.exclude_hv = 1;
  return Descriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace qaas
