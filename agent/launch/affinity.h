#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

namespace qaas {

// In order. 0 is the calling thread. A process that has ended has a mask until it is reaped.
std::vector<int> AffinityOf(pid_t thread);
std::optional<std::vector<int>> AffinityIfAlive(pid_t thread);
// Binds the calling thread. False, with errno set, where it may use none of these CPUs.
bool BindTo(const std::vector<int>& cpus);

}  // namespace qaas
