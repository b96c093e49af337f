// --on-finish.
#pragma once

#include <functional>
#include <string>

#include "common/files.h"

namespace qaas {

struct Finish {
  int exit_code = 0;
  std::string summary;
  // Empty where no results were written.
  fs::path folder;
};

// Does the work, and then runs the shell command, if there is one: also where the work throws.
// Returns the work's exit code, whatever becomes of the command.
int WithHook(const std::string& command, const std::function<Finish()>& work);

}  // namespace qaas
