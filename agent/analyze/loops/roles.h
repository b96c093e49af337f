// What each instruction of a loop is there for.
#pragma once

#include <map>

#include "agent/analyze/loops/evolution.h"

namespace qaas {

struct InstructionRole {
  enum class Purpose {
    // Branches, calls, the tests before them, and the counter that ends the loop.
    kControl,
    // Addresses, other counters, padding.
    kOverhead,
    // It could be vectorised.
    kData,
  };
  Purpose purpose = Purpose::kOverhead;
  // These two as it is used here, and only for data.
  bool packed = false;
  unsigned bits = 0;

  bool is_data() const { return purpose == Purpose::kData; }
};

// For the loop's own instructions.
using InstructionRoles = std::map<InstructionId, InstructionRole>;

InstructionRoles RolesOf(const LoopBody& body, const Evolution& evolution);

}  // namespace qaas
