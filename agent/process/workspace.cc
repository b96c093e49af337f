#include "agent/process/workspace.h"

#include "common/blobs/archive.h"

namespace qaas {

Workspace::Workspace(const fs::path& agent_scratch, fs::path task_folder)
    : blobs_(agent_scratch / "blobs"),
      unpacked_(agent_scratch / "unpacked"),
      folder_(std::move(task_folder)) {}

fs::path Workspace::Unpacked(const std::string& digest) const {
  const fs::path archive = Blob(digest);
  fs::path folder = unpacked_ / digest.substr(0, 24);
  if (fs::exists(folder)) return folder;

  const TemporaryFolder draft(unpacked_);
  Unpack(archive, draft.path());
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft.path())) {
    if (!fs::is_regular_file(entry.symlink_status())) continue;
    fs::permissions(entry,
                    fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write,
                    fs::perm_options::remove);
  }
  std::error_code error;
  fs::rename(draft.path(), folder, error);
  // Another task may have been quicker.
  if (!fs::exists(folder)) throw fs::filesystem_error("cannot unpack", folder, error);
  return folder;
}

std::string Workspace::PublishFile(const fs::path& file) {
  return published_.emplace_back(blobs_.Adopt(file));
}

std::string Workspace::PublishText(std::string_view text) {
  return published_.emplace_back(blobs_.Put(text));
}

}  // namespace qaas
