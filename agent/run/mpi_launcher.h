// What starts a run's ranks.
#pragma once

#include <string>

#include "common/environment.h"
#include "common/shell.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct RankNodes {
  // One for each rank, in blocks, as Slurm calls them.
  Strings names;
  // Will hold those, one a line.
  fs::path list_file;
};

struct MpiLauncher {
  // A line of shell that lacks only the command of a rank.
  std::string command;
  Environment environment;
};

// The campaign's `launcher`, or else the mpirun that fits the library. It binds nothing.
// Throws UserError where there is none.
MpiLauncher ChooseLauncher(const pb::Run& run, const pb::MpiLibrary& library,
                           const Placeholders& placeholders, const RankNodes& nodes,
                           Environment environment);

}  // namespace qaas
