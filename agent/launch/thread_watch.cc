#include "agent/launch/thread_watch.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "agent/launch/affinity.h"
#include "agent/sample/samples.h"
#include "common/files.h"

namespace qaas {
namespace {

constexpr double kShortestPause = 0.008;
constexpr double kLongestPause = 1;
// Looks thin out as the run goes on, and take at most this part of one CPU.
constexpr double kPauseByAge = 0.2;
constexpr double kMostOverhead = 0.005;
// In MPI_Init, Omni-Path's libraries twice sleep for 0.1 s on CPU 0, to time its clock.
constexpr double kMpiInitSeconds = 0.6;

bool IsMainThread(pid_t thread) { return tgkill(thread, thread, 0) == 0; }

double OwnCpuSeconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

pid_t NewestId() {
  const std::string load = ReadFile("/proc/loadavg");
  return std::stoi(load.substr(load.rfind(' ')));
}

}  // namespace

ThreadWatch::ThreadWatch(const Program& program, std::vector<int> cpus, bool is_rank)
    : group_(program.pid()),
      cpus_(std::move(cpus)),
      excused_seconds_(is_rank ? kMpiInitSeconds : 0),
      next_look_(kShortestPause),
      newest_id_(group_),
      threads_{group_} {
  std::ranges::sort(cpus_);
}

double ThreadWatch::Attend() {
  const double now = InSeconds(LaunchClock::now() - started_);
  if (now >= next_look_) {
    const double before = OwnCpuSeconds();
    FindThreads();
    Look(now - std::exchange(last_look_, now));
    next_look_ = now + std::max(std::clamp(kPauseByAge * now, kShortestPause, kLongestPause),
                                (OwnCpuSeconds() - before) / kMostOverhead);
  }
  return next_look_ - now;
}

// Asking about each id that was given out meanwhile costs far less than reading all of /proc.
void ThreadWatch::FindThreads() {
  const pid_t newest = NewestId();
  const auto ask = [&](pid_t from, pid_t to) {
    for (pid_t id = from; id <= to; ++id) {
      if (getpgid(id) == group_) threads_.insert(id);
    }
  };
  if (newest >= newest_id_) {
    ask(newest_id_, newest);
  } else {
    ask(newest_id_, std::stoi(ReadFile("/proc/sys/kernel/pid_max")));
    ask(1, newest);
  }
  newest_id_ = newest;
  std::erase_if(threads_, [&](pid_t id) { return getpgid(id) != group_; });
}

void ThreadWatch::Look(double seconds_since_last) {
  CpuMasks masks;
  std::map<pid_t, std::vector<int>> strays;
  std::vector<pid_t> stayed_away;
  for (const pid_t thread : threads_) {
    const std::optional<std::vector<int>> mask = AffinityIfAlive(thread);
    if (!mask) continue;
    masks.push_back(*mask);
    if (std::ranges::includes(cpus_, *mask)) continue;
    strays[thread] = *mask;
    if (strays_.contains(thread) && strays_.at(thread) == *mask) stayed_away.push_back(thread);
  }
  strays_ = std::move(strays);
  if (!stayed_away.empty()) {
    excused_seconds_ -= seconds_since_last;
    if (excused_seconds_ >= 0 && std::ranges::all_of(stayed_away, IsMainThread)) return;
    stray_seconds_ += seconds_since_last;
    straying_ = std::move(masks);
  } else if (strays_.empty() && masks.size() >= fullest_.size()) {
    fullest_ = std::move(masks);
  }
}

const CpuMasks& ThreadWatch::Masks(double run_seconds) const {
  // A library may visit each CPU for a moment, to ask what it is.
  constexpr double kVisitSeconds = 0.03;
  constexpr double kVisitPart = 0.02;
  return stray_seconds_ > kVisitSeconds + kVisitPart * run_seconds ? straying_ : fullest_;
}

}  // namespace qaas
