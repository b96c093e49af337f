#include "aggregator/scaling/study_wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "aggregator/compare/wording.h"
#include "aggregator/profile/comparison.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Share = double (pb::ScalingLoss::*)() const;

struct Cause {
  Share share;
  const char* subject;
  const char* advice;
};

constexpr double kWorthASentence = 0.02;
constexpr double kMostly = 0.7;
constexpr std::array kCauses = {
    Cause{&pb::ScalingLoss::serial, "Serial code", "Run it in parallel, or less of it."},
    Cause{&pb::ScalingLoss::imbalance, "Imbalance",
          "Divide the work more evenly, or schedule it dynamically."},
    Cause{&pb::ScalingLoss::runtime, "Time in the runtime",
          "Synchronise and communicate less often, or give each CPU more work."},
    Cause{&pb::ScalingLoss::slowdown, "Code that itself slows down",
          "The same work takes more CPU time, as when threads share memory bandwidth, cache lines "
          "or cores, or when each repeats it."}};

std::string Named(const pb::ScalingCulprit& function, const pb::ScalingPoint& point, Share share) {
  if (function.name() == "[idle]") return "sleeping or waiting for I/O";
  std::string text = RowInWords(function.name());
  if (!function.inlined_into().empty()) text += " within `" + function.inlined_into() + "`";
  for (const pb::ScalingCulprit& loop : point.loops()) {
    if (loop.name() == function.name() && loop.inlined_into() == function.inlined_into() &&
        (loop.loss().*share)() > (function.loss().*share)() / 2) {
      return fmt::format("{} (the loop at {}:{})", text, loop.file(), loop.line());
    }
  }
  return text;
}

// ", mostly in `a`", ", most of all in `a` and `b`", or nothing.
std::string Where(const pb::ScalingPoint& point, Share share) {
  constexpr std::size_t kMostNamed = 3;
  constexpr double kLeastPart = 0.1;
  const auto share_of = [&](const pb::ScalingCulprit& function) {
    return (function.loss().*share)();
  };
  std::vector<pb::ScalingCulprit> functions(point.functions().begin(), point.functions().end());
  std::ranges::stable_sort(functions, std::greater(), share_of);
  const double all = (point.loss().*share)();
  Strings names;
  double named = 0;
  for (const pb::ScalingCulprit& function : functions) {
    if (names.size() == kMostNamed || named >= kMostly * all ||
        share_of(function) < kLeastPart * all)
      break;
    names.push_back(Named(function, point, share));
    named += share_of(function);
  }
  if (names.empty()) return "";
  return (named >= kMostly * all ? ", mostly in " : ", most of all in ") + ListOf(names);
}

std::string MpiStartCause(const pb::ScalingPoint& point) {
  return fmt::format(
      "Time in the runtime costs {} of the time, mostly to start and end MPI ({}). "
      "That matters less in a longer run.",
      FormatShare(point.loss().runtime()), FormatDuration(point.mpi_floor_seconds()));
}

// ", mostly in MPI", or nothing.
std::string WhichRuntime(const pb::ScalingPoint& point) {
  double all = 0;
  std::pair<double, std::string> largest;
  const auto& shares = point.profile().categories();
  for (const auto& [category, name] : {std::pair("mpi", "MPI"), std::pair("omp", "OpenMP"),
                                       std::pair("tbb", "TBB"), std::pair("pthread", "pthreads")}) {
    if (!shares.contains(category)) continue;
    all += shares.at(category);
    largest = std::max(largest, {shares.at(category), name});
  }
  return all >= kWorthASentence && largest.first > kMostly * all ? ", mostly in " + largest.second
                                                                 : "";
}

std::string SpeedupText(const pb::ScalingPoint& point) {
  const pb::Estimate& speedup = point.speedup();
  if (!speedup.has_low()) return FormatRatio(speedup.value());
  return fmt::format("{} ({} to {})", FormatRatio(speedup.value()), FormatRatio(speedup.low()),
                     FormatRatio(speedup.high()));
}

}  // namespace

std::string SummaryOf(const pb::ScalingStudy& study) {
  if (study.fastest().empty()) {
    return fmt::format("How {} scales is not known, since {} measured.", study.variant(),
                       study.reference().empty() ? "no point was" : "only one point was");
  }
  const pb::ScalingPoint& fastest = PointOf(study, study.fastest());
  if (study.fastest() == study.reference()) {
    const pb::ScalingPoint& largest = PointOf(study, study.explained());
    return fmt::format("{} gains nothing beyond {}: with {} it is {} as fast.", study.variant(),
                       study.reference(), largest.name(), SpeedupText(largest));
  }
  const bool weak = study.mode() == "weak";
  return fmt::format("{} {} with {}: {} the {} of {}, an efficiency of {}.", study.variant(),
                     weak ? "gets most work done" : "is fastest", fastest.name(),
                     SpeedupText(fastest), weak ? "throughput" : "speed", study.reference(),
                     FormatShare(fastest.efficiency()));
}

Strings CausesOf(const pb::ScalingPoint& point, double lost_to_mpi_floor) {
  const auto share_of = [&](const Cause& cause) { return (point.loss().*cause.share)(); };
  std::array causes = kCauses;
  std::ranges::stable_sort(causes, std::greater(), share_of);
  Strings sentences;
  for (const Cause& cause : causes) {
    if (share_of(cause) < kWorthASentence) break;
    const bool in_runtime = cause.share == &pb::ScalingLoss::runtime;
    if (in_runtime && lost_to_mpi_floor > share_of(cause) / 2) {
      sentences.push_back(MpiStartCause(point));
      continue;
    }
    sentences.push_back(
        fmt::format("{} costs {} of the time{}. {}", cause.subject, FormatShare(share_of(cause)),
                    in_runtime ? WhichRuntime(point) : Where(point, cause.share), cause.advice));
  }
  return sentences;
}

}  // namespace qaas
