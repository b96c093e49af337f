#include "common/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <vector>

#include "common/errors.h"

namespace qaas {
namespace {

int Spawn(pid_t& pid, const fs::path& program, const Command& command) {
  Strings arguments = command.arguments;
  Strings variables = EnvironmentEntries(command.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Copies above every target, so that no redirection overwrites the source of a later one.
  std::vector<Descriptor> copies;
  for (const auto& [theirs, ours] : command.descriptors) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, command.descriptors.rbegin()->first + 1));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), theirs);
  }
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, short(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (command.own_session ? POSIX_SPAWN_SETSID : 0)));

  const int error = posix_spawn(&pid, program.c_str(), &actions, &attributes,
                                ExecPointers(arguments).data(), ExecPointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string Contents(const Descriptor& file) {
  constexpr off_t kMostBytes = 16 << 20;
  const off_t size = lseek(file.get(), 0, SEEK_END);
  Rewind(file);
  return ReadSome(file, std::min(size, kMostBytes));
}

}  // namespace

std::vector<char*> ExecPointers(Strings& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

Subprocess::Subprocess(const Command& command) {
  const std::string& name = command.arguments.at(0);
  const std::optional<fs::path> program =
      name.find('/') == std::string::npos ? FindProgram(name, command.environment) : name;
  errno = program ? Spawn(pid_, *program, command) : ENOENT;
  if (errno != 0) ThrowErrno("cannot start " + name);
  pidfd_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
  if (!pidfd_) ThrowErrno("cannot watch " + name + " (Linux 5.3 or later is needed)");
}

void Subprocess::Signal(int signal) const {
  syscall(SYS_pidfd_send_signal, pidfd_.get(), signal, nullptr, 0);
}

int Subprocess::Wait() {
  if (!exit_code_) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0)) < 0) ThrowErrno("cannot wait for a child");
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return *exit_code_;
}

std::optional<int> Subprocess::WaitFor(std::chrono::milliseconds patience) {
  pollfd ended{.fd = pidfd_.get(), .events = POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&ended, 1, static_cast<int>(patience.count()))) <= 0) {
    return std::nullopt;
  }
  return Wait();
}

Captured Capture(Command command, std::chrono::seconds timeout) {
  const Descriptor nothing = Open("/dev/null", O_RDONLY);
  // Files, not pipes, so that a daemon that the command leaves behind cannot hold us up.
  const Descriptor out = MemoryFile();
  const Descriptor err = MemoryFile();
  command.descriptors.insert({{0, nothing.get()}, {1, out.get()}, {2, err.get()}});
  std::optional<Subprocess> child;
  try {
    child.emplace(command);
  } catch (const std::system_error& error) {
    return {.exit_code = 127, .err = error.what()};
  }
  const bool timed_out = !child->WaitFor(timeout);
  if (timed_out) child->Signal(SIGKILL);
  return {child->Wait(), timed_out, Contents(out), Contents(err)};
}

}  // namespace qaas
