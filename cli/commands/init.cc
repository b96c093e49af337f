#include <fmt/format.h>

#include "cli/campaign/starter.h"
#include "cli/commands/commands.h"
#include "common/errors.h"
#include "common/shell.h"

namespace qaas {

int InitCommand(const Arguments& arguments) {
  if (!fs::is_directory(arguments.folder)) throw UserError(arguments.folder + " is not a folder");
  const fs::path file = (fs::path(arguments.folder) / "qaas.yaml").lexically_normal();
  if (fs::exists(fs::symlink_status(file)))
    throw UserError(file.string() + " exists already; edit it, or remove it first");
  WriteFile(file, StarterCampaign(fs::canonical(arguments.folder)));
  fmt::print("Wrote {0}. Look it over, then: qaas run {0}\n", ShellQuote(file.native()));
  return 0;
}

}  // namespace qaas
