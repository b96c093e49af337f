#pragma once

#include <chrono>

namespace qaas {

// The peak memory, in MiB, of a process that tallies and tabulates the samples of 192 threads, each
// of which runs all over 50,000 addresses.
double MemoryForRun(std::chrono::minutes length);

}  // namespace qaas
