#include "agent/analyze/source_paths.h"

#include "common/files.h"

namespace qaas {
namespace {

bool StartsAtMappedRoot(const UnitPaths& unit, std::string_view file) {
  if (!unit.folder.starts_with("./")) return false;
  if (file.starts_with(unit.folder + "/")) return true;
  const bool out_of_tree = unit.name.starts_with("./") || unit.name.starts_with("../");
  if (!out_of_tree) return false;
  return file.starts_with("./") || (unit.drops_dots && !file.starts_with("../"));
}

}  // namespace

std::string SourcePath(const UnitPaths& unit, std::string_view file) {
  if (file.empty()) return {};
  const fs::path base = StartsAtMappedRoot(unit, file) ? "" : unit.folder;
  return (base / file).lexically_normal();
}

}  // namespace qaas
