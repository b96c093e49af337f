#include "tests/bench/long_run.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>

#include "agent/sample/sampler.h"
#include "tests/unit/profile/invented/invented_run.h"

namespace qaas {
namespace {

bool Simulate(Nanos length) {
  constexpr std::uint32_t kThreads = 192;
  constexpr int kFunctions = 1000;
  constexpr int kAddressesEach = 50;
  const Nanos period = SamplingPeriod(kThreads);
  InventedRun run({}, period);
  std::vector<RunAddress> addresses;
  for (int function = 0; function < kFunctions; ++function) {
    const auto start = std::uint64_t(run.AddressOf("f" + std::to_string(function)));
    for (int i = 0; i < kAddressesEach; ++i) addresses.push_back(RunAddress{start + i});
  }
  std::mt19937_64 random(1);
  while (run.now < length) {
    run.now += period;
    for (std::uint32_t tid = 1; tid <= kThreads; ++tid) {
      run.Add(run.now, tid, Event::Sampled{addresses[random() % addresses.size()]});
    }
  }
  const pb::Profile profile = run.Profile();
  return profile.functions_size() == kFunctions && profile.threads_size() == kThreads;
}

}  // namespace

double MemoryForRun(std::chrono::minutes length) {
  const pid_t child = fork();
  if (child == 0) _exit(Simulate(length) ? 0 : 1);
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) {
    throw std::runtime_error("the simulated run failed");
  }
  return double(usage.ru_maxrss) / 1024;
}

}  // namespace qaas
