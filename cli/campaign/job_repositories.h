// The section `application.GIT` of a job file, as a campaign's `source` and `run.inputs`.
#pragma once

#include <vector>

#include "cli/campaign/git.h"
#include "cli/campaign/job_section.h"

namespace qaas {

struct JobRepositories {
  YamlNode source;
  std::vector<YamlNode> inputs;
  // Apart from the nodes, so that nothing which shows or stores those can hold them.
  GitLogin source_login;
  GitLogin data_login;
};

JobSection GitSection(const JobSection& application);

// `job_folder` goes in front of the job's relative paths.
JobRepositories ReadJobRepositories(const JobSection& git, const fs::path& job_folder,
                                    std::vector<JobNote>& notes);

}  // namespace qaas
