#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/files.h"
#include "common/text.h"

namespace qaas {

using Environment = std::map<std::string, std::string>;

Environment CurrentEnvironment();
// From entries of the form NAME=value.
Environment ParseEnvironment(const Strings& entries);
Strings EnvironmentEntries(const Environment& environment);
// Empty where it is not set.
std::string Lookup(const Environment& environment, const std::string& name);
// Puts `folder` first in a list such as PATH.
void PrependPath(Environment& environment, const std::string& name, const std::string& folder);

bool IsProgram(const fs::path& file);
// As a shell would: a name with a slash is taken as it is.
std::optional<fs::path> FindProgram(const std::string& name, const Environment& environment);

}  // namespace qaas
