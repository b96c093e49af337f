#include "agent/run/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

namespace qaas {
namespace {

// A shorter run is mostly start-up, and its CPU time is too coarse.
constexpr double kShortestSeconds = 0.05;
constexpr double kSlack = 1.1;

bool IsSubset(const std::vector<int>& mask, const std::vector<int>& cpus) {
  return std::ranges::all_of(mask, [&](int cpu) { return std::ranges::count(cpus, cpu) > 0; });
}

// Enough threads for its CPUs, and yet some CPU that none of them may use.
bool IsStacked(const std::vector<int>& cpus, const Launched& rank) {
  std::set<int> reached;
  for (const std::vector<int>& mask : rank.thread_masks) reached.insert(mask.begin(), mask.end());
  return rank.thread_masks.size() >= cpus.size() && reached.size() < cpus.size();
}

// The CPUs that a rank kept busy. Nothing for a run that is too short to tell.
std::optional<double> BusyCpus(const std::vector<Launched>& ranks) {
  double seconds = 0;
  double cpu_seconds = 0;
  for (const Launched& rank : ranks) {
    seconds = std::max(seconds, rank.seconds);
    cpu_seconds += rank.cpu_seconds;
  }
  if (seconds < kShortestSeconds) return std::nullopt;
  return cpu_seconds / seconds / double(ranks.size());
}

}  // namespace

std::string PlacementFault(const Seating& seating, const std::vector<Launched>& ranks, bool mpi) {
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const std::string who = mpi ? fmt::format("rank {}", rank) : "the program";
    const auto fault = [&](std::string_view what, const std::vector<int>& mask) {
      return fmt::format("{} moved {} to CPUs {}, but was given {}; turn its own binding off", who,
                         what, FormatCpus(mask), FormatCpus(seating[rank]));
    };
    if (!IsSubset(ranks[rank].cpus, seating[rank])) return fault("itself", ranks[rank].cpus);
    for (const std::vector<int>& mask : ranks[rank].thread_masks) {
      if (!IsSubset(mask, seating[rank])) return fault("a thread", mask);
    }
  }
  return "";
}

Strings CpuFindings(const Seating& seating, const std::vector<Launched>& ranks) {
  if (!PlacementFault(seating, ranks, false).empty()) {
    return {"The program changed its CPU mask to CPUs that it was not given."};
  }
  const std::optional<double> busy = BusyCpus(ranks);
  if (!busy) return {};
  if (!std::ranges::equal(seating, ranks, std::not_fn(IsStacked))) {
    return {
        "The program's threads were stacked on fewer CPUs than it was given. Threads that OpenMP "
        "did not start inherit the one CPU to which it binds the main thread; if those do the "
        "work, set OMP_PROC_BIND to false."};
  }
  if (*busy > double(seating.front().size()) * kSlack) {
    return {
        "The program used more CPU time than its CPUs can give, so some of its threads or "
        "processes left their mask."};
  }
  return {};
}

Strings IdleFindings(const Seating& seating, const std::vector<Launched>& ranks) {
  const std::vector<int>& placement = seating.front();
  const auto threads = static_cast<double>(placement.size());
  const double busy = BusyCpus(ranks).value_or(threads);
  const std::string given = " although it was given " + std::to_string(placement.size()) +
                            (ranks.size() > 1 ? ", in each rank: " : ": ");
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
