#pragma once

#include <vector>

#include "proto/machine.pb.h"

namespace qaas {

pb::Machine DescribeMachine();
// This process's affinity mask, in order.
std::vector<int> OfferedCpus();

}  // namespace qaas
