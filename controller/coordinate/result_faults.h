// qaas-task checks what it sends, but a user can change it.
#pragma once

#include <string>

#include "proto/task.pb.h"

namespace qaas {

// Empty where the result is one that the task could give.
std::string FaultIn(const pb::TaskResult& result, const pb::Task& task);

}  // namespace qaas
