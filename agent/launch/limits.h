#pragma once

#include <sys/resource.h>

namespace qaas {

// The soft stack limit for a program. It is large but finite: glibc gives each thread a stack of
// that size, and only 2 MiB when it is unlimited. A higher inherited limit stays.
rlim_t StackLimit(rlimit inherited, rlim_t memory_bytes, rlim_t address_space_limit);

// Raises the stack limit and forbids core dumps, for this process and its descendants.
void SetProgramLimits();

}  // namespace qaas
