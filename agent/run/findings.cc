#include "agent/run/findings.h"

#include <algorithm>

namespace qaas {
namespace {

// A shorter run is mostly start-up, and its CPU time is too coarse.
constexpr double kShortestSeconds = 0.05;
constexpr double kSlack = 1.1;

}  // namespace

bool StayedWithin(const std::vector<int>& placement, const Launched& launched) {
  return std::ranges::all_of(launched.cpus,
                             [&](int cpu) { return std::ranges::count(placement, cpu) > 0; });
}

Strings CpuFindings(const std::vector<int>& placement, const Launched& launched) {
  if (!StayedWithin(placement, launched)) {
    return {"The program changed its CPU mask to CPUs that it was not given."};
  }
  if (launched.seconds < kShortestSeconds) return {};
  const auto threads = static_cast<double>(placement.size());
  const double busy = launched.cpu_seconds / launched.seconds;
  if (busy > threads * kSlack) {
    return {
        "The program used more CPU time than its CPUs can give, so some of its threads or "
        "processes left their mask."};
  }
  const std::string given = " although it was given " + std::to_string(placement.size()) + ": ";
  if (threads > 1 && busy < kSlack) {
    return {"The program kept about one CPU busy, or less," + given +
            "it may be serial, ignore OMP_NUM_THREADS, or stack its threads on one core."};
  }
  if (threads > 1 && busy < threads / 2) {
    return {"The program kept fewer than half of its CPUs busy," + given +
            "it may choose its own thread count, or mostly wait."};
  }
  return {};
}

}  // namespace qaas
