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
  controller.Backup([&](const ControllerLink::BackupReader& read) {
    ArchiveWriter writer(draft, ArchiveWriter::Names::kPlain);
    read([&](const pb::BackupPart& part) {
      if (!part.path().empty()) writer.BeginPrivateFile(part.path(), part.total_bytes());
      writer.Write(part.data());
    });
    writer.Finish();
  });
  // It holds everybody's sources, and the controller's keys.
  fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
  SyncToDisk(draft);
  fs::rename(draft, file);
  fmt::print(stderr, "Wrote {} ({}). To restore it, unpack it with tar into an empty home.\n",
             ShortPath(file), FormatSize(fs::file_size(file)));
  return 0;
}

}  // namespace qaas
