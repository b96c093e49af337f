#include "common/environment.h"

#include <unistd.h>

namespace qaas {

Environment CurrentEnvironment() {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return ParseEnvironment(entries);
}

Environment ParseEnvironment(const Strings& entries) {
  Environment environment;
  for (const std::string& entry : entries) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos)
      environment[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return environment;
}

Strings EnvironmentEntries(const Environment& environment) {
  Strings entries;
  for (const auto& [name, value] : environment) entries.push_back(name + "=" + value);
  return entries;
}

std::string Lookup(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

void PrependPath(Environment& environment, const std::string& name, const std::string& folder) {
  std::string& list = environment[name];
  list = list.empty() ? folder : folder + ":" + list;
}

bool IsProgram(const fs::path& file) {
  std::error_code error;
  return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file, error);
}

std::optional<fs::path> FindProgram(const std::string& name, const Environment& environment) {
  if (name.find('/') != std::string::npos) {
    return IsProgram(name) ? std::optional<fs::path>(name) : std::nullopt;
  }
  for (const std::string& folder : Split(Lookup(environment, "PATH"), ':')) {
    if (fs::path file = fs::path(folder) / name; IsProgram(file)) return file;
  }
  return std::nullopt;
}

}  // namespace qaas
