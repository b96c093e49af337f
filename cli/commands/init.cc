#include <fmt/format.h>

#include "cli/campaign/converted_job.h"
#include "cli/campaign/starter.h"
#include "cli/commands/commands.h"
#include "common/errors.h"
#include "common/shell.h"

namespace qaas {
namespace {

std::string ConvertJob(const fs::path& file, const fs::path& folder) {
  const YamlNode root = ReadCampaignOrJobFile(file);
  if (!IsJob(root)) root.Fail("this is no job file of QaaS, which has the section `application`");
  const fs::path job_folder = fs::relative(fs::absolute(file).parent_path(), folder);
  const Families families = Families::Load();
  const TranslatedJob job = TranslateJob(root, CompilersOnPath(families, CurrentEnvironment()),
                                         job_folder == "." ? fs::path() : job_folder);
  for (const std::string& note : ConversionNotes(job))
    fmt::print(stderr, "Note: {}\n", Printable(note));
  return ConvertedJob(job);
}

}  // namespace

int InitCommand(const Arguments& arguments) {
  if (!fs::is_directory(arguments.folder)) throw UserError(arguments.folder + " is not a folder");
  const fs::path file = (fs::path(arguments.folder) / "qaas.yaml").lexically_normal();
  if (fs::exists(fs::symlink_status(file)))
    throw UserError(file.string() + " exists already; edit it, or remove it first");
  const fs::path folder = fs::canonical(arguments.folder);
  WriteFile(file,
            arguments.from.empty() ? StarterCampaign(folder) : ConvertJob(arguments.from, folder));
  fmt::print("Wrote {0}. Look it over, then: qaas run {0}\n", ShellQuote(file.native()));
  return 0;
}

}  // namespace qaas
