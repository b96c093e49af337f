#include "aggregator/profile/loop_remedy.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "aggregator/profile/loop_obstacles.h"
#include "aggregator/profile/loop_wording.h"
#include "common/text.h"

namespace qaas {
namespace {

using Kind = LoopRemedy::Kind;
using Remedy = std::optional<LoopRemedy>;

constexpr std::size_t kMostNamedObstacles = 2;
constexpr const char* kTargetFlags = "-march=native, or -mcpu=native on Arm";

class Adviser {
 public:
  Adviser(const pb::Loop& loop, const ComparedLoop::Cell& cell, const pb::Report& report)
      : loop_(loop),
        cell_(cell),
        profile_(*cell.column->profile),
        report_(report),
        options_(OptionsOf(loop, profile_)),
        obstacles_(ObstaclesOf(loop, profile_)) {
    if (obstacles_ && obstacles_->size() > kMostNamedObstacles) {
      obstacles_->resize(kMostNamedObstacles);
    }
  }

  bool IsUnoptimised() const { return Contains(options_.missing(), "-O2"); }

  Remedy Optimise() const {
    if (Tried({"-O[23]", "-Ofast"})) return {};
    // The optimiser drops the bookkeeping, and may then vectorise what is left.
    const double speedup = std::max(1.0, loop_.what_if().no_scalar_integer()) *
                           std::max(1.0, obstacles_ ? Bound() : 1);
    return LoopRemedy{Kind::kOptimise, speedup,
                      fmt::format("`{}` was compiled without -O2.", options_.file()),
                      "Build with -O2 or -O3, and profile again. The gain counts only hot loops, "
                      "and may well be larger.",
                      true};
  }

  Remedy Vectorise() const {
    if (!obstacles_ || !loop_.has_vector_bits() || loop_.vector_bits() > 0) return {};
    LoopRemedy remedy{Kind::kVectorise, Bound(), "It is scalar."};
    if (HasVectorTwin()) {
      remedy.finding = "It has a vector version, but spends its time in the scalar one.";
      remedy.advice =
          "Either it has too few iterations to fill the vectors, or its arrays fail the check "
          "that they do not overlap. Make it longer, as by merging it with the loop around it.";
      return remedy;
    }
    const bool try_o3 = VectorisesLittle() && !Tried({"-O3", "-Ofast"});
    Strings flags;
    if (try_o3) flags.emplace_back("-O3");
    if (LacksTarget() && !TriedTarget()) flags.emplace_back("-march=native");
    if (try_o3 && obstacles_->empty()) {
      return LoopRemedy{Kind::kVectorise, Bound(),
                        "It is scalar, and GCC vectorises few loops below -O3.",
                        "Build with " + Join(flags, " ") + ".", true};
    }
    AddObstacles(remedy);
    if (remedy.advice.empty()) {
      remedy.advice =
          fmt::format("If its iterations are independent, say so with `{}` and -fopenmp-simd.",
                      SimdDirective(loop_));
    }
    if (!options_.flags_known()) remedy.advice += " This takes a build with -O2 or more.";
    if (!flags.empty()) remedy.advice += " Also try " + Join(flags, " ") + ".";
    return remedy;
  }

  Remedy Widen() const {
    const pb::CpuModel& cpu = profile_.loop_summary().cpu();
    if (!obstacles_ || loop_.vector_bits() == 0 || loop_.vector_bits() >= cpu.vector_bits())
      return {};
    LoopRemedy remedy{Kind::kWiden, Bound(), ShortVectorsText(loop_, cpu)};
    const bool preferred_half = loop_.vector_bits() == 256 && !LacksTarget();
    if (preferred_half) {
      if (Tried({"-mprefer-vector-width=512", "-qopt-zmm-usage=high"})) return {};
      remedy.advice = "Try -mprefer-vector-width=512, and time it: wider is not always faster.";
    } else if (Contains(options_.flags(), "-mprefer-vector-width=128")) {
      remedy.advice = "Build without -mprefer-vector-width=128.";
    } else if (LacksTarget() || !options_.flags_known()) {
      if (TriedTarget()) return {};
      remedy.advice = fmt::format("Build for this CPU, with {}.", kTargetFlags);
    }
    remedy.is_flag = obstacles_->empty();
    AddObstacles(remedy);
    return remedy.advice.empty() ? Remedy() : remedy;
  }

  Remedy TrimIntegers() const {
    if (!IsInnermost(loop_) || !loop_.counted() || loop_.paths() > 2 || !loop_.calls().empty() ||
        loop_.dependence() == pb::Loop::RECURRENCE ||
        CountStreams(loop_, pb::MemoryStream::INDIRECT) > 0) {
      return {};
    }
    const auto issue =
        std::ranges::find(loop_.issues(), pb::LoopIssue::SCALAR_INTEGER, &pb::LoopIssue::kind);
    if (issue == loop_.issues().end()) return {};
    return LoopRemedy{Kind::kTrimIntegers, loop_.what_if().no_scalar_integer(), issue->finding(),
                      issue->advice()};
  }

 private:
  static const pb::CompileOptions& OptionsOf(const pb::Loop& loop, const pb::Profile& profile) {
    for (const pb::CompileOptions& options : profile.compile_options()) {
      if (options.module() == loop.module() && options.file() == loop.unit()) return options;
    }
    return pb::CompileOptions::default_instance();
  }

  // Memory is reached by whole vectors only where it is dense, or the advice is to make it so.
  double Bound() const {
    const bool strided = CountStreams(loop_, pb::MemoryStream::CONSTANT) +
                             CountStreams(loop_, pb::MemoryStream::UNKNOWN) >
                         0;
    const bool dense = CountStreams(loop_, pb::MemoryStream::INDIRECT) == 0 &&
                       (!strided || std::ranges::any_of(*obstacles_, &LoopObstacle::is_stride));
    return dense ? loop_.what_if().fully_vectorised() : loop_.what_if().fp_vectorised();
  }

  void AddObstacles(LoopRemedy& remedy) const {
    for (const LoopObstacle& obstacle : *obstacles_) {
      remedy.finding += " " + obstacle.finding;
      remedy.advice = Trim(remedy.advice + " " + obstacle.advice);
    }
  }

  // A vector loop's remainder or fallback lies beside it.
  bool HasVectorTwin() const {
    return std::ranges::any_of(cell_.loops, [&](const pb::Loop* other) {
      return other->vector_bits() > 0 && other->function() == loop_.function() &&
             other->parent() == loop_.parent();
    });
  }

  bool LacksTarget() const { return Contains(options_.missing(), "-march"); }

  // Below -O3, GCC vectorises only what needs no remainder and no checks.
  bool VectorisesLittle() const {
    return MatchesAny({"GNU *", "gcc *"}, options_.compiler()) && options_.flags_known() &&
           std::ranges::none_of(options_.flags(), [](const std::string& flag) {
             return MatchesAny({"-O[3-9]", "-Ofast", "-ftree-*vectorize"}, flag);
           });
  }

  // A flag that the campaign has raced is no news.
  bool Tried(const Strings& globs) const {
    return std::ranges::any_of(report_.variants(), [&](const pb::VariantReport& variant) {
      return variant.status() != pb::VariantReport::SKIPPED &&
             std::ranges::any_of(Split(variant.flags(), ' '),
                                 [&](const std::string& flag) { return MatchesAny(globs, flag); });
    });
  }
  bool TriedTarget() const { return Tried({"-march=*", "-mcpu=*", "-xHost", "-tp=*"}); }

  const pb::Loop& loop_;
  const ComparedLoop::Cell& cell_;
  const pb::Profile& profile_;
  const pb::Report& report_;
  const pb::CompileOptions& options_;
  std::optional<std::vector<LoopObstacle>> obstacles_;
};

}  // namespace

std::vector<LoopRemedy> RemediesFor(const pb::Loop& loop, const ComparedLoop::Cell& cell,
                                    const pb::Report& report) {
  const Adviser adviser(loop, cell, report);
  // The figures of unoptimised code say little about its source.
  const std::vector<Remedy> candidates =
      adviser.IsUnoptimised()
          ? std::vector{adviser.Optimise()}
          : std::vector{adviser.Vectorise(), adviser.Widen(), adviser.TrimIntegers()};
  std::vector<LoopRemedy> remedies;
  for (const Remedy& remedy : candidates) {
    if (remedy && remedy->speedup > 1) remedies.push_back(*remedy);
  }
  return remedies;
}

}  // namespace qaas
