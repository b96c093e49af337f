#pragma once

#include <vector>

#include "agent/analyze/loops/evolution.h"
#include "proto/loops.pb.h"

namespace qaas {

struct FoundStream {
  pb::MemoryStream figures;
  InstructionId first_access = 0;
};

// In the order of their first accesses.
std::vector<FoundStream> StreamsOf(const LoopBody& body, const Evolution& evolution);

}  // namespace qaas
