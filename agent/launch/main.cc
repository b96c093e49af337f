// qaas-launch: binds, times and reaps one command. See protocol.h.
#include <cstdio>
#include <exception>

#include "agent/launch/launcher.h"
#include "agent/launch/process_tree.h"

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

int main() {
  try {
    qaas::WriteAll(qaas::Descriptor(qaas::kReportDescriptor), Encode(Serve()));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "qaas-launch is for qaas to start: %s\n", error.what());
    return 2;
  }
}
