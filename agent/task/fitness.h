#pragma once

#include <string>

#include "proto/messages.pb.h"

namespace qaas {

// What this node lacks for the task: the very compilers that the survey found, perhaps on another
// node; or the right to run qaas's own programs. Empty if nothing.
std::string WhyUnfit(const pb::Assignment& assignment);

}  // namespace qaas
