// qaas-launch: binds, times and reaps one command after another. See protocol.h. With a folder as
// its argument, it is one rank of a run.
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "agent/launch/channel.h"
#include "agent/launch/launcher.h"
#include "agent/launch/process_tree.h"
#include "agent/launch/rank.h"
#include "common/errors.h"

namespace qaas {
namespace {

LaunchReport Serve(const std::vector<Descriptor>& handed, Descriptor& signals) {
  try {
    const auto request = DecodeLaunchRequest(ReadAll(handed.at(kHandedRequest)));
    if (!request) return {.error = "a command or a variable holds a NUL byte"};
    if (!signals) signals = BecomeLauncher(*request);
    if (!request->foreground && (dup2(handed.at(kHandedStdout).get(), STDOUT_FILENO) < 0 ||
                                 dup2(handed.at(kHandedStderr).get(), STDERR_FILENO) < 0)) {
      ThrowErrno("cannot redirect a command's output");
    }
    return LaunchAndReap(*request, signals, handed.at(kHandedReport).get());
  } catch (const std::exception& error) {
    EndChildren();
    return {.error = error.what()};
  }
}

void ServeTask() {
  const Descriptor channel(kChannelDescriptor);
  Descriptor signals;
  while (true) {
    const std::vector<Descriptor> handed = ReceiveDescriptors(channel);
    if (handed.empty()) return;
    WriteAll(handed.at(kHandedReport), Encode(Serve(handed, signals)));
  }
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  try {
    if (argc == 2) return qaas::ServeRank(argv[1]);
    qaas::ServeTask();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "qaas-launch, which is for qaas to start: %s\n", error.what());
    return 2;
  }
}
