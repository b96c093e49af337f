// Guesses from a project's files, for a person to confirm. Runs nothing.
#pragma once

#include <string>

#include "cli/campaign/mpi_use.h"
#include "common/files.h"
#include "common/text.h"

namespace qaas {

struct ProjectSurvey {
  // Empty for a build among the sources.
  fs::path built_in;
  // Relative to the source's copy, the likeliest first.
  Strings executables;
  // Sources in the top folder, for a project without a build system.
  Strings sources;
  bool openmp = false;
  MpiUse mpi = MpiUse::kNone;
};

ProjectSurvey SurveyProject(const fs::path& folder);

}  // namespace qaas
