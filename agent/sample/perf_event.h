#pragma once

#include <linux/perf_event.h>

#include "common/files.h"

namespace qaas {

// Opens an event on this process that stays off, and comes on in each child when that calls `exec`.
// So no child need be held back. `cpu` -1 is any. Not open, with errno set, where it is refused.
Descriptor OpenForChildren(perf_event_attr attributes, int cpu);

}  // namespace qaas
