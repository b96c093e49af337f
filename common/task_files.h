// How qaas-task is talked to: `qaas-task SCRATCH FOLDER CACHE` reads an Assignment from the
// folder, and leaves a TaskResult there.
#pragma once

#include <string_view>

namespace qaas {

inline constexpr std::string_view kAssignmentFile = "assignment";
inline constexpr std::string_view kResultFile = "result";

}  // namespace qaas
