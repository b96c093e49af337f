// How qaas-task is talked to: `qaas-task SCRATCH FOLDER CACHE PARENT_PID` reads an Assignment from
// the folder, and leaves a TaskResult there.
#pragma once

#include <string_view>

namespace qaas {

inline constexpr std::string_view kAssignmentFile = "assignment";
inline constexpr std::string_view kResultFile = "result";
// Marks an agent's scratch folder as a copy that `qaas-task --outpost` made on another node.
inline constexpr std::string_view kOutpostFile = "outpost";
// Its exit code where the account that it has become cannot reach that folder.
inline constexpr int kFolderOutOfReach = 77;

}  // namespace qaas
