#include "agent/process/workspace.h"

#include <sys/stat.h>

#include "agent/process/unpacked_name.h"
#include "common/blobs/archive.h"

namespace qaas {
namespace {

// Changes with any write in the folder.
std::string StateOf(const fs::path& folder) {
  std::size_t state = 0;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    struct stat status{};
    lstat(entry.path().c_str(), &status);
    // A sum, since the order of entries is not fixed.
    state += std::hash<std::string>()(entry.path().native() + " " + ChangeStamp(status));
  }
  return std::to_string(state);
}

}  // namespace

Workspace::Workspace(const fs::path& agent_scratch, fs::path task_folder)
    : blobs_(agent_scratch / "blobs"),
      unpacked_(agent_scratch / "unpacked"),
      folder_(std::move(task_folder)) {
  fs::create_directories(folder_);
  fs::create_directories(unpacked_);
}

fs::path Workspace::Unpacked(const std::string& digest) const {
  const fs::path archive = Blob(digest);
  fs::path folder = unpacked_ / UnpackedName(digest);
  const fs::path state = folder.string() + ".state";
  if (fs::exists(state) && fs::exists(folder) && ReadFile(state) == StateOf(folder)) return folder;
  RemoveTree(folder);

  const TemporaryFolder draft(unpacked_);
  Unpack(archive, draft.path());
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft.path())) {
    if (!fs::is_regular_file(entry.symlink_status())) continue;
    fs::permissions(entry,
                    fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write,
                    fs::perm_options::remove);
  }
  fs::rename(draft.path(), folder);
  WriteFile(state, StateOf(folder));
  return folder;
}

std::string Workspace::PublishFile(const fs::path& file) {
  return published_.emplace_back(blobs_.Adopt(file));
}

std::string Workspace::PublishText(std::string_view text) {
  return published_.emplace_back(blobs_.Put(text));
}

}  // namespace qaas
