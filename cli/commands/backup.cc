#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "common/blobs/archive.h"
#include "common/errors.h"

namespace qaas {

int BackupCommand(const Arguments& arguments) {
  const fs::path file = fs::absolute(arguments.file);
  if (fs::exists(fs::symlink_status(file)))
    throw UserError(file.string() + " exists already; give the backup a new name");
  if (!fs::is_directory(file.parent_path()))
    throw UserError("the folder " + file.parent_path().string() + " does not exist");
  if (access(file.parent_path().c_str(), W_OK | X_OK) != 0)
    throw UserError("cannot write in " + file.parent_path().string());

  ControllerLink controller(arguments);
  const TemporaryFolder folder(file.parent_path());
  const fs::path draft = folder.path() / "backup";
  int files = 0;
  controller.Backup([&](const ControllerLink::BackupReader& read) {
    files = 0;
    ArchiveWriter writer(draft, ArchiveWriter::Names::kPlain);
    read([&](const pb::BackupPart& part) {
      if (!part.path().empty()) {
        writer.BeginPrivateFile(part.path(), part.total_bytes());
        ++files;
      }
      writer.Write(part.data());
    });
    writer.Finish();
  });
  // Just an empty store: most likely an admin's job that lacks QAAS_ACCESS.
  if (!controller.shared() && files == 1) {
    throw UserError(
        "your own home holds nothing to save; for a shared controller, give --access FILE, with "
        "its admin.access");
  }
  // It holds everybody's sources, and the controller's keys.
  fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
  SyncToDisk(draft);
  fs::rename(draft, file);
  fmt::print(stderr, "Saved {} in {} ({}). To restore it, unpack it with tar into an empty home.\n",
             controller.shared() ? "the shared controller" : "your own home", ShortPath(file),
             FormatSize(fs::file_size(file)));
  return 0;
}

}  // namespace qaas
