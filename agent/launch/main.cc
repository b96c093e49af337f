// qaas-launch: binds, times and reaps one command. See protocol.h. With a folder as its
// argument, it is one rank of a run.
#include <cstdio>
#include <exception>

#include "agent/launch/launcher.h"
#include "agent/launch/process_tree.h"
#include "agent/launch/rank.h"

namespace {

qaas::LaunchReport Serve() {
  try {
    const auto request =
        qaas::DecodeLaunchRequest(qaas::ReadAll(qaas::Descriptor(qaas::kRequestDescriptor)));
    if (!request) return {.error = "a command or a variable holds a NUL byte"};
    return qaas::LaunchAndReap(*request, qaas::kReportDescriptor);
  } catch (const std::exception& error) {
    qaas::EndChildren();
    return {.error = error.what()};
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc == 2) return qaas::ServeRank(argv[1]);
    qaas::WriteAll(qaas::Descriptor(qaas::kReportDescriptor), Encode(Serve()));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "qaas-launch, which is for qaas to start: %s\n", error.what());
    return 2;
  }
}
