#pragma once

#include <vector>

#include "common/files.h"

namespace qaas {

enum class CpuUse { kShared, kAlone };

// Waits until this user's other agents on this host allow that use of the CPUs. The lock lasts
// while any process holds the descriptor.
Descriptor LockCpus(const std::vector<int>& cpus, CpuUse use);

}  // namespace qaas
