#pragma once

#include <string>

#include "proto/loops.pb.h"

namespace qaas {

struct LlvmTarget;

// LLVM's model of the named CPU. With no name, that of this node's, or else the nearest.
pb::CpuModel ChooseCpuModel(const LlvmTarget& target, const std::string& cpu);

}  // namespace qaas
