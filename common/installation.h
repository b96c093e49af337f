// Where this installation's parts are, relative to the running program.
#pragma once

#include <string>
#include <string_view>

#include "common/files.h"

namespace qaas {

std::string Version();
// qaas, qaas-controller or qaas-agent.
fs::path MainProgram(std::string_view name);
// A file in libexec/qaas, such as qaas-task or the preloaded timer.
fs::path HelperProgram(std::string_view name);
fs::path DataFolder();

// For sockets and locks: short, private, on this host, and the same for all of a user's processes.
fs::path RuntimeFolder();

}  // namespace qaas
