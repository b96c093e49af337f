#include "common/installation.h"

#include <unistd.h>

#include "common/reclaim.h"

namespace qaas {
namespace {

const fs::path& Prefix() {
  static const fs::path prefix = [] {
    fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    if (folder.parent_path().filename() == "libexec") folder = folder.parent_path();
    return folder.parent_path();
  }();
  return prefix;
}

}  // namespace

std::string Version() { return QAAS_VERSION; }

fs::path MainProgram(std::string_view name) { return Prefix() / "bin" / name; }

fs::path HelperProgram(std::string_view name) { return Prefix() / "libexec/qaas" / name; }

fs::path DataFolder() { return Prefix() / "share/qaas"; }

fs::path RuntimeFolder() {
  fs::path folder = RuntimeFolderOf(geteuid());
  Reclaim(folder, 0);
  MakePrivateFolder(folder);
  return folder;
}

}  // namespace qaas
