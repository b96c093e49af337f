// Starting our own programs and well-behaved tools. A user's build or program goes through
// qaas-launch instead, which can end a whole process tree.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "common/environment.h"
#include "common/files.h"
#include "common/text.h"

namespace qaas {

// As `exec` takes them, with a null pointer last.
std::vector<char*> ExecPointers(Strings& strings);

struct Command {
  // The first is looked up in the PATH of `environment`.
  Strings arguments;
  Environment environment = CurrentEnvironment();
  // Empty: the current one.
  fs::path folder;
  // The child's descriptor to ours. It inherits 0, 1 and 2 where they are not given.
  std::map<int, int> descriptors;
  // Out of reach of the terminal's Ctrl-C.
  bool own_session = false;
};

// A child that starts with no signal blocked or ignored. It outlives this object.
class Subprocess {
 public:
  explicit Subprocess(const Command& command);

  pid_t pid() const { return pid_; }
  // Safe from any thread, and after the child has ended.
  void Signal(int signal) const;
  // The exit code, or 128 plus the signal.
  int Wait();
  std::optional<int> WaitFor(std::chrono::milliseconds patience);

 private:
  pid_t pid_ = -1;
  Descriptor pidfd_;
  std::optional<int> exit_code_;
};

struct Captured {
  int exit_code = 0;
  bool timed_out = false;
  // The first 16 MiB of each.
  std::string out;
  std::string err;

  bool ok() const { return exit_code == 0 && !timed_out; }
};

// Runs to the end with no input. A command that cannot start has exit code 127, as in a shell.
Captured Capture(Command command, std::chrono::seconds timeout = std::chrono::seconds(120));

}  // namespace qaas
