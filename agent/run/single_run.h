#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "agent/nodes/run_nodes.h"
#include "agent/process/launch.h"
#include "agent/process/workspace.h"
#include "agent/run/run_folders.h"
#include "agent/run/seated_entrant.h"
#include "common/environment.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct RunSampling {
  // Takes secrets, and paths that differ from run to run, out of a text.
  using Show = std::function<std::string(std::string)>;

  std::function<SampleRequest(std::size_t rank)> request;
  // Called when the program has ended, while its folder is still there.
  std::function<void(double seconds, const Show&)> read;
};

struct RunOrder {
  const SeatedEntrant& seated;
  const Environment& recipe_environment;
  RunNodes& nodes;
  std::size_t padding_bytes = 0;
  bool first_run = false;
  // It has no checks, and nothing is compared with it, so it makes no reference.
  bool training = false;
  // Null for a run that is timed.
  const RunSampling* sampling = nullptr;
};

// Does the runs of one task.
class Runner {
 public:
  explicit Runner(Workspace& workspace) : workspace_(workspace), folders_(workspace.folder()) {}

  // Prepares, times and judges one run in an empty folder. Where `reference_digest` is empty, a run
  // that is OK becomes the reference, and sets it.
  pb::RunResult RunOnce(const RunOrder& order, std::string& reference_digest);

 private:
  Workspace& workspace_;
  RunFolders folders_;
  CommandRunner commands_;
};

}  // namespace qaas
