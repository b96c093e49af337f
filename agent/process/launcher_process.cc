#include "agent/process/launcher_process.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/installation.h"
#include "common/pipe.h"

namespace qaas {
namespace {

Subprocess Spawn(const Descriptor& channel, bool foreground, int held_descriptor) {
  const Descriptor nothing = Open("/dev/null", O_RDONLY);
  // In its own session it survives a SIGKILL to our process group, and can end the tree.
  Command command{.arguments = {HelperProgram("qaas-launch")},
                  .environment = {},
                  .descriptors = {{kChannelDescriptor, channel.get()}},
                  .own_session = !foreground};
  if (!foreground) command.descriptors[STDIN_FILENO] = nothing.get();
  if (held_descriptor >= 0) command.descriptors[kHeldDescriptor] = held_descriptor;
  return Subprocess(command);
}

}  // namespace

LauncherProcess::LauncherProcess(bool foreground, int held_descriptor)
    : channel_(SOCK_SEQPACKET), process_(Spawn(channel_.theirs, foreground, held_descriptor)) {
  channel_.theirs.Close();
}

LauncherProcess::~LauncherProcess() {
  report_.Close();
  channel_.ours.Close();
  waitpid(process_.pid(), nullptr, 0);
}

bool LauncherProcess::Start(const LaunchRequest& request, const OutputPipes& output) {
  const Descriptor file = MemoryFile(Encode(request));
  Pipe report;
  HandedDescriptors handed{};
  handed[kHandedRequest] = file.get();
  handed[kHandedReport] = report.write_end.get();
  handed[kHandedStdout] = output.WriteEnd(Stream::kStdout);
  handed[kHandedStderr] = output.WriteEnd(Stream::kStderr);
  report_ = std::move(report.read_end);
  return SendDescriptors(channel_.ours, handed);
}

void LauncherProcess::Stop() const { process_.Signal(SIGTERM); }

}  // namespace qaas
