#pragma once

#include <string>
#include <vector>

#include "proto/machine.pb.h"

namespace qaas {

pb::Machine DescribeMachine();
// From the CPU model, instruction sets and topology; not from host, mask, memory or software.
std::string NodeClass(const pb::Machine& machine);
// This process's affinity mask, in order.
std::vector<int> OfferedCpus();

}  // namespace qaas
