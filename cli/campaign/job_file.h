// A job file of Intel's QaaS, as the keys of a campaign file. Each keeps the place in the job file
// that it came from, so the campaign's own checks name that line.
#pragma once

#include <optional>
#include <vector>

#include "cli/campaign/git.h"
#include "cli/campaign/job_compiler.h"
#include "cli/campaign/job_section.h"

namespace qaas {

struct TranslatedJob {
  // Holds no credentials.
  YamlNode campaign;
  GitLogin source_login;
  GitLogin data_login;
  // Each "KEY: value".
  Strings labels;
  std::vector<JobNote> notes;
  // Run on this machine, the baseline would have another compiler than the job's.
  std::optional<JobNote> wrong_compiler;
};

// As JSON if its name ends in .json, and else as YAML.
YamlNode ReadCampaignOrJobFile(const fs::path& file);
bool IsJob(const YamlNode& root);

// `job_folder` goes in front of the job's relative paths. Throws UserError.
TranslatedJob TranslateJob(const YamlNode& root, const CompilerLookup& lookup,
                           const fs::path& job_folder = {});

}  // namespace qaas
