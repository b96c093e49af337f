// The section `compiler` of a job file, as a campaign's `build`.
#pragma once

#include <vector>

#include "cli/campaign/job_compiler.h"
#include "cli/campaign/job_section.h"

namespace qaas {

struct JobBuild {
  YamlNode keys;
  JobCompiler compiler;
};

JobBuild ReadJobBuild(const YamlNode& node, const CompilerLookup& lookup,
                      std::vector<JobNote>& notes);

}  // namespace qaas
