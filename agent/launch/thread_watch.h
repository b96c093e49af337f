// Looks now and then at the masks of a program's threads.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <vector>

#include "agent/launch/program.h"

namespace qaas {

using CpuMasks = std::vector<std::vector<int>>;

class ThreadWatch {
 public:
  // Watches the program's process group, which was given `cpus`.
  ThreadWatch(const Program& program, std::vector<int> cpus, bool is_rank);

  // Looks if it is time to, and returns the seconds until the next time.
  double Attend();
  // Of when most threads were seen, or of when some were outside their CPUs if that lasted.
  const CpuMasks& Masks(double run_seconds) const;

 private:
  void FindThreads();
  void Look(double seconds_since_last);

  pid_t group_;
  std::vector<int> cpus_;
  // Of the time for which main threads may be elsewhere.
  double excused_seconds_;
  LaunchClock::time_point started_ = LaunchClock::now();
  double last_look_ = 0;
  double next_look_;
  pid_t newest_id_;
  std::set<pid_t> threads_;
  std::map<pid_t, std::vector<int>> strays_;
  double stray_seconds_ = 0;
  CpuMasks fullest_;
  CpuMasks straying_;
};

}  // namespace qaas
