#include "aggregator/profile/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "aggregator/compare/wording.h"

namespace qaas {
namespace {

using Checks = std::vector<pb::ProfileCheck>;

// `earned` is a part of the points. Advice is for where some are missed.
void Add(Checks& checks, const char* id, double points, std::optional<double> earned,
         const std::string& finding, const std::string& advice) {
  pb::ProfileCheck& check = checks.emplace_back();
  check.set_id(id);
  check.set_out_of(points);
  if (earned) check.set_score(std::round(100 * points * *earned) / 100);
  check.set_finding(finding);
  if (!earned || check.score() < points || points == 0) check.set_advice(advice);
}

// A share that passes on one side of a limit.
struct Limit {
  const char* id;
  double points;
  bool (pb::ProfileMetrics::*has)() const;
  double (pb::ProfileMetrics::*share)() const;
  double least;
  double below;
  const char* finding;
  const char* advice;
};

using Metrics = pb::ProfileMetrics;
constexpr double kNone = 2;
constexpr std::array kLimits = {
    Limit{"thread_activity", 4, &Metrics::has_activity_ratio, &Metrics::activity_ratio, 0.9, kNone,
          "Threads ran for {} of their lives.",
          "Look for waits on files, locks or other threads, and for more threads than cores."},
    Limit{"cpu_activity", 4, &Metrics::has_cpu_activity, &Metrics::cpu_activity, 0.9, kNone,
          "The CPUs that its threads could use were busy for {} of the time.",
          "Look for serial phases, sleeps and waits on files, and for a slow start."},
    Limit{"affinity", 4, &Metrics::has_affinity_stability, &Metrics::affinity_stability, 0.9, kNone,
          "Threads spent {} of their time in their longest stay on one CPU.",
          "Pin each thread to a core, as with OMP_PROC_BIND=true or taskset."},
    Limit{"all_threads", 3, &Metrics::has_partly_parallel_share, &Metrics::partly_parallel_share, 0,
          0.1, "Functions that ran on fewer than all threads took {} of the wall time.",
          "They limit the gain from more cores. Sort the functions by seconds to find them."},
    Limit{"blas1", 3, &Metrics::has_blas1_share, &Metrics::blas1_share, 0, 0.1,
          "BLAS 1 took {} of the CPU time.",
          "Each such call passes over memory once. Fuse neighbouring calls into one loop."},
    Limit{"blas2", 2, &Metrics::has_blas2_share, &Metrics::blas2_share, 0, 0.1,
          "BLAS 2 took {} of the CPU time.",
          "Gather the vectors into a matrix, so that one BLAS 3 call can reuse what it loads."},
    Limit{"libm", 2, &Metrics::has_libm_share, &Metrics::libm_share, 0, 0.1,
          "Special functions, such as exp and sin, took {} of the CPU time.",
          "Move calls out of loops, or let them vectorise with a vector maths library."},
};

void CheckLimits(const Metrics& metrics, Checks& checks) {
  for (const Limit& limit : kLimits) {
    if (!(metrics.*limit.has)()) {
      Add(checks, limit.id, limit.points, std::nullopt, "Too few of the threads were seen.", "");
      continue;
    }
    const double share = (metrics.*limit.share)();
    Add(checks, limit.id, limit.points, share >= limit.least && share < limit.below ? 1 : 0,
        fmt::format(fmt::runtime(limit.finding), FormatShare(share)), limit.advice);
  }
}

void CheckLoops(const pb::Profile& profile, Checks& checks) {
  const Metrics& metrics = profile.metrics();
  const auto check = [&](const char* id, double points, const char* subject, bool passes,
                         const std::string& finding, const char* advice) {
    if (metrics.has_loop_share()) {
      Add(checks, id, points, passes ? 1 : 0, finding, advice);
    } else {
      Add(checks, id, points, std::nullopt,
          fmt::format("Too little user code was searched for loops to tell {}.", subject), "");
    }
  };
  const double innermost = metrics.innermost_loop_share();
  const double outer = std::max(0.0, metrics.loop_share() - innermost);
  double hottest = 0;
  for (const pb::Loop& loop : profile.loops()) {
    if (loop.user_code()) hottest = std::max(hottest, loop.share());
  }
  check(
      "loops", 4, "their share", metrics.loop_share() >= 0.3,
      fmt::format("Loops in user code took {} of the CPU time.", FormatShare(metrics.loop_share())),
      "Tuning them will gain little. Start from the hottest functions and categories.");
  check("innermost_loops", 4, "the innermost ones' share", innermost >= 0.15,
        fmt::format("Innermost loops took {} of the CPU time.", FormatShare(innermost)),
        "Vectorising them will gain little.");
  check("hot_loop", 4, "if one stands out", hottest > 0.04,
        fmt::format("The hottest loop took {} of the CPU time.", FormatShare(hottest)),
        "No single loop is worth much work. Flags and data layout reach many at once.");
  check("outer_loops", 3, "if the outer ones weigh more", outer <= innermost,
        fmt::format("The bodies of outer loops took {} of the CPU time, and innermost loops {}.",
                    FormatShare(outer), FormatShare(innermost)),
        "Compilers vectorise only innermost loops. Start from the hottest lines of those bodies.");
}

void CheckOption(const pb::Profile& profile, const char* id, const std::string& flag,
                 const std::string& what, const std::string& advice, Checks& checks) {
  double all = 0;
  double known = 0;
  double with = 0;
  for (const pb::CompileOptions& options : profile.compile_options()) {
    all += options.share();
    if (!options.flags_known() && flag != "-g") continue;
    known += options.share();
    if (!Contains(options.missing(), flag)) with += options.share();
  }
  if (all == 0) {
    Add(checks, id, 3, std::nullopt, "No user code was sampled, to tell if it has " + what + ".",
        "");
  } else if (2 * known <= all) {
    Add(checks, id, 3, std::nullopt, "Nothing records whether the user code has " + what + ".",
        "Build with -g, and under Clang with -grecord-command-line too.");
  } else {
    Add(checks, id, 3, with / known,
        fmt::format("{} of the time in user code{} has {}.", FormatShare(with / known),
                    known < 0.99 * all ? " with recorded flags" : "", what),
        advice);
  }
}

void CheckRights(const pb::Profile& profile, const pb::Machine& machine, Checks& checks) {
  const pb::Sampling& sampling = profile.sampling();
  const std::string level =
      machine.has_perf_event_paranoid()
          ? fmt::format("perf_event_paranoid is {}", machine.perf_event_paranoid())
          : "The kernel has no perf_event_paranoid";
  const bool refused = sampling.sampler() == pb::Sampling::TIMER;
  Add(checks, "profiling_rights", 3, !refused && machine.perf_event_paranoid() <= 1 ? 1 : 0,
      level + (refused ? ", and perf_event_open was refused." : "."),
      "With kernel.perf_event_paranoid=1, every user can sample the kernel and read hardware "
      "counters. A container must also allow perf_event_open.");
}

std::string WithSpeedup(const pb::VariantReport& variant) {
  return fmt::format("{}, at {}{}", variant.name(), FormatRatio(variant.speedup().value()),
                     variant.evidence() == pb::VariantReport::RACE ? " in the race" : "");
}

void AdviseOnFastMath(const pb::Profile& profile, const pb::Report& report, Checks& checks) {
  const auto advise = [&](const std::string& finding, const std::string& advice) {
    Add(checks, "fast_math", 0, 0, finding, advice);
  };
  const pb::VariantReport* relaxed = nullptr;
  const pb::VariantReport* strict = nullptr;
  std::size_t tried = 0;
  std::size_t wrong = 0;
  // They are ranked.
  for (const pb::VariantReport& variant : report.variants()) {
    const pb::VariantReport*& best = variant.relaxed_math() ? relaxed : strict;
    if (best == nullptr && variant.has_speedup()) best = &variant;
    if (!variant.relaxed_math()) continue;
    ++tried;
    if (variant.status() == pb::VariantReport::WRONG_OUTPUT) ++wrong;
  }
  const auto has_flag = [](const pb::CompileOptions& options) {
    return Contains(options.flags(), "-ffast-math") || Contains(options.flags(), "-Ofast");
  };
  if (relaxed != nullptr && strict != nullptr) {
    advise(fmt::format("With fast-math the best variant is {}; without it {}.",
                       WithSpeedup(*relaxed), WithSpeedup(*strict)),
           "");
  } else if (relaxed != nullptr ||
             (tried == 0 && std::ranges::any_of(profile.compile_options(), has_flag))) {
    advise("Fast-math is in use, and no strict build was compared with it.", "");
  } else if (wrong > 0) {
    advise(fmt::format("Fast-math gave a wrong answer in {}.", CountOf(wrong, "variant")), "");
  } else if (tried > 0) {
    advise("Fast-math was tried, but no variant with it was ranked.", "");
  } else {
    advise("Fast-math was not tried.",
           "It lets floating-point sums vectorise, and changes their rounding. A campaign with a "
           "preset and a check of the output shows what it gives.");
  }
}

}  // namespace

Checks ChecksOf(const pb::Profile& profile, const pb::Report& report) {
  Checks checks;
  if (profile.categories().empty()) return checks;
  const double seconds = profile.metrics().total_seconds();
  Add(checks, "length", 4, seconds >= 10 ? 1 : 0,
      fmt::format("The profile is {} long.", FormatDuration(seconds)),
      "With 10 s or more, start-up weighs less and small shares are steadier.");
  CheckOption(profile, "optimisation", "-O2", "-O2 or more", "Build with -O2 or -O3.", checks);
  CheckOption(profile, "debug_information", "-g", "debug information",
              "Build with -g, and do not strip. It leaves the code as it is.", checks);
  CheckOption(profile, "target_cpu", "-march", "a target CPU",
              "Try -march=native, or -mcpu=native on Arm, for this CPU's vector instructions.",
              checks);
  CheckRights(profile, report.campaign().machine(), checks);
  const double others = profile.categories().at("others");
  Add(checks, "others", 2, others < 0.2 ? 1 : 0,
      fmt::format("The category `others` has {} of the CPU time.", FormatShare(others)),
      "That is code of no known kind, and time without samples. The function table shows which.");
  CheckLimits(profile.metrics(), checks);
  CheckLoops(profile, checks);
  AdviseOnFastMath(profile, report, checks);
  return checks;
}

}  // namespace qaas
