// Guesses at a build command that gives a variant's code through CMake's or Make's own settings.
#pragma once

#include <string>

#include "common/text.h"
#include "proto/task.pb.h"

namespace qaas {

// The likeliest first. None where the command calls neither tool.
Strings PlainCommands(const std::string& command, const pb::Recipe& recipe,
                      const pb::BuildResult& build);

}  // namespace qaas
