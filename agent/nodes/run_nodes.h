// The nodes that a task's runs have: its own, and perhaps others of its Slurm job. No file system
// need be shared, since each gets a copy of what a run reads, under the same paths.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "agent/nodes/folder_state.h"
#include "agent/nodes/outposts.h"
#include "agent/process/workspace.h"
#include "agent/sample/event.h"
#include "common/placement/cpus.h"

namespace qaas {

struct RunNode {
  // As Slurm calls it, and as it calls itself.
  std::string name;
  std::string host;
  Topology offered;
  // How far its steady clock is ahead of ours, give or take the doubt.
  Nanos clock_offset{};
  Nanos clock_doubt{};
};

class RunNodes {
 public:
  // With one, it starts nothing. `digests`: the blobs that the runs read. Throws where the job has
  // too few nodes, or they are not alike.
  RunNodes(std::size_t count, const Strings& digests, const Workspace& workspace);

  // Our own first.
  const std::vector<RunNode>& all() const { return nodes_; }
  bool share_files() const { return all_see_own_files_; }

  // Each of these is for the first `count` nodes.

  // Copies the folder to them. Returns why the run cannot start there, or nothing.
  std::string Stage(std::size_t count, const fs::path& folder, const Strings& digests = {},
                    const Strings& node_paths = {});
  // Brings back the matching files that they wrote in a folder that was staged, and removes it
  // there. Returns the files that several nodes wrote, of which the earliest node's copy stays.
  Strings Gather(std::size_t count, const fs::path& folder, const Strings& globs);
  // Measures the offsets anew.
  void CompareClocks();

 private:
  // Throws where one of them failed.
  std::vector<Arrived> Ask(std::size_t count, pb::OutpostOrder order, const fs::path& file = {});

  const Workspace& workspace_;
  std::vector<RunNode> nodes_;
  std::optional<Outposts> outposts_;
  bool all_see_own_files_ = true;
  std::map<fs::path, FolderState> staged_;
};

}  // namespace qaas
