#include "aggregator/scaling/ignored_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "aggregator/scaling/point_speedup.h"
#include "aggregator/stats/averages.h"

namespace qaas {
namespace {

using Points = std::vector<PointRecord*>;
using Count = std::uint32_t (pb::Layout::*)() const;

constexpr double kClearlyMore = 1.15;

// Of one rank, in each run.
std::vector<double> ThreadsSeen(const PointRecord& point) {
  std::vector<double> counts;
  for (const PointRecord::Run& run : point.runs) {
    double& most = counts.emplace_back();
    for (const pb::RankRun& rank : run.result->rank_runs()) {
      most = std::max<double>(most, rank.thread_masks_size());
    }
  }
  return counts;
}

// The CPUs that one rank kept busy.
double Busy(const PointRecord& point) {
  std::vector<double> busy;
  busy.reserve(point.runs.size());
  for (const PointRecord::Run& run : point.runs) {
    busy.push_back(run.result->cpu_seconds() / run.result->seconds() / point.row.ranks());
  }
  return Median(busy);
}

// Each sign of more threads counts, since a timed run shows only those that live a while.
bool HasMoreThreads(const pb::Campaign& campaign, const PointRecord& more,
                    const PointRecord& fewer) {
  const std::vector<double> seen = ThreadsSeen(more);
  if (Median(seen) > Median(ThreadsSeen(fewer)) || Busy(more) > kClearlyMore * Median(seen)) {
    return true;
  }
  if (more.profile != nullptr && fewer.profile != nullptr &&
      !more.profile->profile().functions().empty() &&
      !fewer.profile->profile().functions().empty()) {
    return more.profile->profile().thread_count() / more.row.ranks() >
           fewer.profile->profile().thread_count() / fewer.row.ranks();
  }
  if (std::ranges::max(seen) > std::ranges::max(ThreadsSeen(fewer))) return true;
  // So short a run gets too few looks.
  constexpr double kShortSeconds = 0.1;
  if (MedianSeconds(more) < kShortSeconds && Busy(more) > kClearlyMore * Busy(fewer)) return true;
  const auto ratio = PairedRatio(campaign, more, fewer);
  return Median(seen) < more.layout.threads() && more.layout.ranks() == fewer.layout.ranks() &&
         ratio && ratio->estimate.value() > kClearlyMore;
}

// Whether some two points differ in `count`, and no two such show that the program `heeds` it.
// Those that are alike in `other` speak alone, if there are any.
template <typename Heeds>
bool Ignores(const Points& points, Count count, Count other, const Heeds& heeds) {
  for (const bool only_alike : {true, false}) {
    bool compared = false;
    for (const PointRecord* more : points) {
      for (const PointRecord* fewer : points) {
        if ((more->layout.*count)() <= (fewer->layout.*count)()) continue;
        if (only_alike && (more->layout.*other)() != (fewer->layout.*other)()) continue;
        if (heeds(*more, *fewer)) return false;
        compared = true;
      }
    }
    if (compared) return true;
  }
  return false;
}

// Enough threads, each bound to one CPU, and yet some CPU has none.
bool IsStacked(const pb::RankRun& rank) {
  const std::set<std::string> masks(rank.thread_masks().begin(), rank.thread_masks().end());
  return rank.thread_masks_size() >= rank.cpus_size() && std::ssize(masks) < rank.cpus_size() &&
         Join(masks, "").find_first_of(",-") == std::string::npos;
}

// Outside the runtimes, where a profile tells.
double WorkOf(const PointRecord& point, bool by_profile) {
  if (!by_profile) return Busy(point) * point.row.ranks() * MedianSeconds(point);
  double working = 0;
  for (const pb::TimeSplit::Part& part : point.profile->time_split().parts()) {
    working += part.working_seconds();
  }
  return working * point.row.ranks() * point.row.threads();
}

bool WorkGrows(const PointRecord& more, const PointRecord& fewer) {
  // A weak study cannot beat the ideal by much, nor its work be nearly all serial.
  constexpr double kMostEfficient = 1.3;
  constexpr double kLeastGrowing = 0.15;
  constexpr double kMostlyBusy = 0.5;
  const Growth growth = GrowthOf(more.layout, fewer.layout, true);
  const auto faster = PairedRatio({}, more, fewer);
  if (faster && faster->estimate.value() * growth.work / growth.cpus > kMostEfficient) return false;
  const auto has_split = [](const PointRecord& point) {
    return point.profile != nullptr && point.profile->has_time_split() &&
           !point.profile->profile().partial();
  };
  const bool by_profile = has_split(more) && has_split(fewer);
  return Busy(fewer) < kMostlyBusy ||
         WorkOf(more, by_profile) >=
             WorkOf(fewer, by_profile) * (1 + kLeastGrowing * (growth.work - 1));
}

void Mark(const std::string& reason, PointRecord& point) {
  point.row.set_status(pb::ScalingPoint::IGNORED);
  point.row.set_reason(reason);
}

// Returns whether there were any.
bool MarkStacked(const Points& points) {
  bool any = false;
  for (PointRecord* point : points) {
    const auto stacked = [](const PointRecord::Run& run) {
      return std::ranges::any_of(run.result->rank_runs(), IsStacked);
    };
    if (!point->alive() || point->layout.threads() <= points.front()->layout.threads() ||
        Busy(*point) > kClearlyMore || !std::ranges::all_of(point->runs, stacked)) {
      continue;
    }
    Mark("its threads were stacked on fewer CPUs than it was given", *point);
    any = true;
  }
  return any;
}

void MarkAllButFewest(const Points& points, Count count, const std::string& reason) {
  const auto count_of = [&](const PointRecord* point) { return (point->layout.*count)(); };
  const std::uint32_t fewest = count_of(std::ranges::min(points, {}, count_of));
  for (PointRecord* point : points) {
    if (count_of(point) != fewest && point->alive()) Mark(reason, *point);
  }
}

}  // namespace

std::string MarkIgnoredCounts(const pb::Campaign& campaign, StudyRecord& study) {
  Points points;
  for (PointRecord& point : study.points) {
    if (point.measured()) points.push_back(&point);
  }
  Strings sentences;
  const auto more_threads = [&](const PointRecord& more, const PointRecord& fewer) {
    return HasMoreThreads(campaign, more, fewer);
  };
  if (Ignores(points, &pb::Layout::threads, &pb::Layout::ranks, more_threads)) {
    MarkAllButFewest(points, &pb::Layout::threads, "the program ignores the thread count");
    sentences.emplace_back(
        "The program ignores the thread count: it ran as many threads whatever it was given. "
        "Build it with OpenMP, leave OMP_NUM_THREADS to qaas, or pass it {threads}.");
  }
  if (MarkStacked(points)) {
    sentences.emplace_back(
        "The program's threads were stacked on one CPU. Those that OpenMP did not start inherit "
        "the CPU to which it binds the main thread: set OMP_PROC_BIND to false in `run.env`.");
  }
  const bool mpi = campaign.run().ranks() > 0;
  const Count growing = mpi ? &pb::Layout::ranks : &pb::Layout::threads;
  std::erase_if(points, [](const PointRecord* point) { return !point->alive(); });
  if (study.weak &&
      Ignores(points, growing, mpi ? &pb::Layout::threads : &pb::Layout::ranks, WorkGrows)) {
    MarkAllButFewest(points, growing, "the work does not grow");
    sentences.push_back(
        fmt::format("The work does not grow with the {0}, as a weak study needs. Make it depend on "
                    "{{{0}}}, or use `mode: strong`.",
                    mpi ? "ranks" : "threads"));
  }
  const auto faster = [&](const PointRecord& more, const PointRecord& fewer) {
    const auto ratio = PairedRatio(campaign, more, fewer);
    return !ratio || ratio->estimate.value() > kClearlyMore;
  };
  // Where the work grows, copies of a program are a fair study of the node.
  if (!study.links_mpi && !study.weak &&
      Ignores(points, &pb::Layout::ranks, &pb::Layout::threads, faster)) {
    MarkAllButFewest(points, &pb::Layout::ranks, "the program ignores the rank count");
    sentences.emplace_back(
        "The program ignores the rank count: it is linked with no MPI library, and more ranks were "
        "no faster. Build it with MPI.");
  }
  return Join(sentences, " ");
}

}  // namespace qaas
