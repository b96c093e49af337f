// Starts a variant's program in its layout, with or without MPI.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agent/nodes/run_nodes.h"
#include "agent/process/ranks.h"
#include "common/placement/placement.h"
#include "common/shell.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct ProgramRun {
  const pb::Run& run;
  const pb::Bundle& bundle;
  const Placeholders& placeholders;
  // One for each rank, without the ranks' output.
  std::vector<Launch> ranks;
  // For MPI's launcher: without the bundle's libraries.
  Environment environment;
  // For a folder of the ranks' files.
  fs::path spare_folder;
  const std::vector<std::size_t>& node_of_rank;
  RunNodes& nodes;
  // For a program without ranks.
  CommandRunner& commands;
  std::function<void(Stream, std::string_view)> on_output;
  std::function<void(Stream, std::string_view)> on_launcher_output;
};

LaunchedRanks RunProgram(const ProgramRun& program);

// The same ranks, which only start and end the program's MPI library. It is a failure if they do
// not find each other. Nothing where the library cannot be loaded.
std::optional<LaunchedRanks> RunEmptyRanks(ProgramRun program);

}  // namespace qaas
