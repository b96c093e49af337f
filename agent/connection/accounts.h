// As whom a task is done.
#pragma once

#include <sys/types.h>

#include <string>

#include "agent/connection/settings.h"
#include "proto/messages.pb.h"

namespace qaas {

// The agent's own, unless it is root and shared. Throws std::runtime_error where this node will not
// run that owner's tasks.
uid_t AccountFor(const std::string& owner, const std::string& account,
                 const AgentSettings& settings);

// The submitter's machine may be another: the node's own PATH follows theirs, and the home is that
// of the account. An account is left in the assignment only if qaas-task is to become it.
pb::Assignment Localised(pb::Assignment assignment, uid_t account, const AgentSettings& settings);

}  // namespace qaas
