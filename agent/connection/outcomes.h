// What an agent makes of a task's result before it passes it on.
#pragma once

#include <string>

#include "proto/agents.pb.h"

namespace qaas {

// Whether a lack of disk space is what made it, or one of its runs, fail.
bool RanOutOfDisk(const pb::TaskResult& result);
// Whether anything in it went wrong, as it would if a signal had hit one of its processes.
bool TellsOfFailure(const pb::Completion& completion);

// Its owner could have written it. One that the controller would not take becomes an error.
void KeepWithinLimits(pb::TaskResult& result);
// For the log.
std::string OutcomeOf(const pb::Completion& completion);

}  // namespace qaas
