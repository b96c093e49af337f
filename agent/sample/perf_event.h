#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "common/files.h"

namespace qaas {

// Opens an event on this process that stays off, and comes on in each child when that calls `exec`.
// So no child need be held back. `cpu` -1 is any. Not open, with errno set, where it is refused.
Descriptor OpenForChildren(perf_event_attr attributes, int cpu, int group_leader = -1);

// The kernel lets a thread and its child swap their events when one follows the other on a CPU. A
// short child then takes its parent's running timer to the grave, and the parent gets no samples.
// An event that the child does not inherit, as this one, makes the two unlike.
Descriptor KeepEventsWith(pid_t thread);

}  // namespace qaas
