#pragma once

#include <sys/types.h>

#include <chrono>
#include <memory>
#include <string>

#include "agent/launch/protocol.h"
#include "common/environment.h"

namespace qaas {

using LaunchClock = std::chrono::steady_clock;

// A command's main process, with no signal blocked. Unless in the `foreground`, it has a
// group of its own.
class Program {
 public:
  // Starts it in the current folder. One that cannot start exits 126 or 127, as in a shell.
  Program(const LaunchRequest& request, const Environment& environment);

  pid_t pid() const { return pid_; }
  // The moment before `exec`. Final once the process has ended.
  LaunchClock::time_point started() const { return *started_; }

 private:
  pid_t pid_ = -1;
  // In memory that the child shares.
  std::shared_ptr<LaunchClock::time_point> started_;
};

}  // namespace qaas
