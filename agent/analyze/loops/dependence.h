// What an iteration needs of the one before.
#pragma once

#include <map>
#include <set>

#include "agent/analyze/loops/evolution.h"
#include "proto/loops.pb.h"

namespace qaas {

struct LoopDependence {
  pb::Loop::Dependence kind = pb::Loop::INDEPENDENT;
  // Those of recurrences, which vectors cannot share out.
  std::set<InstructionId> serial;
  // A recurrence passes through an array.
  bool through_memory = false;
  // For such a one's loads, the stores that they wait for: of their own iteration or the last.
  std::map<InstructionId, InstructionId> waits;
};

LoopDependence DependenceOf(const LoopBody& body, const Evolution& evolution);

}  // namespace qaas
