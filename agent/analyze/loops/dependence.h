// What an iteration needs of the one before.
#pragma once

#include <set>

#include "agent/analyze/loops/evolution.h"
#include "proto/loops.pb.h"

namespace qaas {

struct LoopDependence {
  pb::Loop::Dependence kind = pb::Loop::INDEPENDENT;
  // Those of recurrences, which vectors cannot share out.
  std::set<InstructionId> serial;
  // A recurrence passes through an array, which LLVM's model does not see.
  bool through_memory = false;
};

LoopDependence DependenceOf(const LoopBody& body, const Evolution& evolution);

}  // namespace qaas
