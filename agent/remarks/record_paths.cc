#include "agent/remarks/record_paths.h"

#include <algorithm>
#include <set>

namespace qaas {

RecordPaths::RecordPaths(fs::path root, const LoggedStep& step, const std::vector<LoggedStep>& log)
    : root_(std::move(root)) {
  Add(step);
  if (!step.links) return;
  for (const LoggedStep& other : log) Add(other);
}

void RecordPaths::Add(const LoggedStep& step) {
  if (std::ranges::find(folders_, step.folder) == folders_.end()) folders_.push_back(step.folder);
  for (const LoggedSource& source : step.sources) {
    if (source.language == Language::kFortran) fortran_sources_.push_back(root_ / source.path);
  }
}

std::string RecordPaths::Resolve(const std::string& spelt,
                                 const std::function<bool(const fs::path&)>& exists) const {
  if (spelt.empty()) return "";
  std::set<fs::path> found;
  const auto consider = [&](const fs::path& file) {
    if (const fs::path normal = file.lexically_normal(); exists(normal)) found.insert(normal);
  };
  for (const fs::path& folder : folders_) consider(folder / spelt);
  // The path map turns the root into ".", before which GCC's link puts the compile's folder.
  if (const std::size_t dot = ("/" + spelt).rfind("/./"); dot != std::string::npos) {
    consider(root_ / spelt.substr(dot));
  }
  // Flang leaves out the folder.
  for (const fs::path& source : fortran_sources_) {
    if (source.filename() == spelt) consider(source);
  }
  if (found.size() > 1) return "";
  // A build may remove the sources that it generated.
  const fs::path file =
      found.empty() ? (folders_.front() / spelt).lexically_normal() : *found.begin();
  return IsWithin(file, root_) ? file.lexically_relative(root_) : file;
}

}  // namespace qaas
