// Runs a command once a rank: each under a qaas-launch of its own, which MPI's launcher starts.
#pragma once

#include <string>
#include <vector>

#include "agent/process/launch.h"

namespace qaas {

struct RankHost {
  std::string name;
  // How far its steady clock is ahead of ours.
  Nanos clock_offset{};
};

struct RankLaunch {
  // Of MPI's launcher, whose command lacks only what it is to start. Its output is its own alone.
  Launch starter;
  // Of these count the command, environment, folder, CPUs, time-out and sampling.
  std::vector<Launch> ranks;
  std::vector<int> good_codes = {0};
  // Empty, and ours to write in.
  fs::path folder;
  // Gets each rank's output whole and in the ranks' order, once all have ended.
  std::function<void(Stream, std::string_view)> on_output;
  // Only for ranks on several nodes: each one's, and what takes the folder there and back.
  std::vector<RankHost> hosts;
  std::function<void()> stage;
  std::function<void()> gather;
};

struct LaunchedRanks {
  // Empty unless the run ended well.
  std::vector<Launched> ranks;
  // Of the longest rank.
  double seconds = 0;
  // "rank 1 was killed by SIGSEGV". Empty if it ended well.
  std::string failure;
  bool timed_out = false;
  // No rank is known to be at fault.
  bool launcher_failed = false;
  // Some rank's program never began.
  bool not_started = false;
};

// Returns once no process is left. One rank that fails ends them all.
LaunchedRanks RunRanks(RankLaunch launch);

}  // namespace qaas
