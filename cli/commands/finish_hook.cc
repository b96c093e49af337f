#include "cli/commands/finish_hook.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands/commands.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

constexpr std::chrono::minutes kPatience{10};

// Users' text reaches the command through its environment and input alone, where it stays text.
void RunHook(const std::string& command, const Finish& finish) {
  const std::string summary = Printable(finish.summary);
  const Descriptor input =
      MemoryFile(finish.folder.empty() ? summary + "\n" : ReadFile(finish.folder / "summary.md"));
  Command shell{.arguments = {"/bin/sh", "-c", command},
                .descriptors = {{STDIN_FILENO, input.get()}, {STDOUT_FILENO, STDERR_FILENO}}};
  shell.environment["QAAS_EXIT_CODE"] = std::to_string(finish.exit_code);
  shell.environment["QAAS_SUMMARY"] = summary.substr(0, summary.find('\n'));
  shell.environment["QAAS_RESULTS"] = finish.folder;
  Subprocess hook(shell);
  const std::optional<int> code = hook.WaitFor(kPatience);
  if (!code) {
    hook.Signal(SIGKILL);
    throw std::runtime_error(fmt::format("it did not end within {} minutes", kPatience.count()));
  }
  if (*code != 0) throw std::runtime_error(fmt::format("it exited with {}", *code));
}

void Tell(const std::string& command, const Finish& finish) {
  if (command.empty()) return;
  std::fflush(stdout);
  try {
    RunHook(command, finish);
  } catch (const std::exception& error) {
    fmt::print(stderr, "qaas: the command of --on-finish failed: {}\n", Printable(error.what()));
  }
}

}  // namespace

int WithHook(const std::string& command, const std::function<Finish()>& work) {
  try {
    const Finish finish = work();
    Tell(command, finish);
    return finish.exit_code;
  } catch (const std::exception& error) {
    Tell(command, {ExitCodeFor(error), error.what()});
    throw;
  }
}

}  // namespace qaas
