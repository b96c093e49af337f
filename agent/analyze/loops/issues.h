#pragma once

#include "agent/analyze/loops/roles.h"
#include "proto/loops.pb.h"

namespace qaas {

// Without their words. Needs the loop's paths, streams and what-ifs.
void AddIssues(const LoopBody& body, const InstructionRoles& roles, unsigned full_bits,
               pb::Loop& loop);

}  // namespace qaas
