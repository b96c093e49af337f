// What the compiles and the link of a program say about it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/task.pb.h"
#include "toolchain/families.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

struct Evidence {
  std::vector<LoggedStep> compiles;
  LoggedStep link;
  // Of each step's compiler, by path.
  std::map<std::string, pb::Tool> tools;
};

pb::ProjectFacts FactsOf(const Evidence& evidence, const FlagRules& rules);
// The largest group first, and the link last.
std::vector<pb::FlagGroup> FlagGroupsOf(const Evidence& evidence);
bool RelaxesMath(const Evidence& evidence, const Families& families);
bool IsUnoptimised(const Evidence& evidence, const Families& families);

}  // namespace qaas
