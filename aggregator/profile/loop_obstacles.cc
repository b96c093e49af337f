#include "aggregator/profile/loop_obstacles.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregator/profile/loop_comparison.h"
#include "aggregator/profile/loop_wording.h"
#include "common/language.h"
#include "common/maths_functions.h"
#include "common/text.h"

namespace qaas {
namespace {

using Obstacles = std::vector<LoopObstacle>;

// Vector code runs every path in each iteration.
constexpr std::uint32_t kMostPaths = 16;

bool IsFortran(const pb::Loop& loop) { return LanguageOfFile(loop.file()) == Language::kFortran; }

bool IsSquareRoot(const std::string& callee) { return callee == "sqrt" || callee == "sqrtf"; }

// Of the user's own, hot enough to be sampled, and with no loop.
bool IsWorthInlining(const std::string& callee, const pb::Loop& caller,
                     const pb::Profile& profile) {
  const auto is_callee = [&](const pb::FunctionProfile& function) {
    return function.name() == callee && function.module() == caller.module();
  };
  return callee != caller.function() && !callee.starts_with('[') &&
         std::ranges::any_of(profile.functions(), is_callee) &&
         std::ranges::count(profile.loops(), callee, &pb::Loop::function) == 0;
}

bool CouldBeVectorised(const pb::Loop& loop, const pb::Profile& profile) {
  // Without arithmetic, a loop full of branches or calls is bookkeeping.
  const bool computes = loop.what_if().has_fp_vectorised();
  return IsInnermost(loop) && loop.counted() && (computes || loop.paths() <= kMostPaths) &&
         loop.dependence() != pb::Loop::RECURRENCE &&
         loop.dependence() != pb::Loop::DEPENDENCE_UNSPECIFIED &&
         std::ranges::all_of(loop.calls(), [&](const std::string& callee) {
           return IsMathsFunction(callee) || (computes && IsWorthInlining(callee, loop, profile));
         });
}

LoopObstacle OfCalls(const pb::Loop& loop) {
  if (std::ranges::all_of(loop.calls(), IsSquareRoot)) {
    return {fmt::format("It keeps a call of {}, to set errno.", CalleesText(loop)),
            "Build with -fno-math-errno, which changes no result."};
  }
  return {fmt::format("It calls {}.", CalleesText(loop)),
          std::ranges::all_of(loop.calls(), IsMathsFunction)
              ? "Use a vector maths library: GCC calls glibc's under -ffast-math, and Clang with "
                "-fveclib=libmvec -fno-math-errno. Results may differ in their last digits."
              : "Let what it calls be inlined, through a header or -flto."};
}

LoopObstacle OfIndirectAccess(const pb::Loop& loop) {
  const bool stores = std::ranges::any_of(loop.streams(), [](const pb::MemoryStream& stream) {
    return stream.stride() == pb::MemoryStream::INDIRECT && stream.stores() > 0;
  });
  if (stores) {
    return {"It stores through an index or a pointer that it loads.",
            "Move those stores to a loop of their own, so that the arithmetic can be vectorised."};
  }
  return {"It reads through an index or a pointer that it loads.",
          "Copy those elements into a dense array first, or store them in the order of their use."};
}

std::string StrideAdvice(const pb::Loop& loop) {
  Strings ways;
  if (loop.has_parent()) ways.emplace_back("swap the loops");
  if (CountStreams(loop, pb::MemoryStream::CONSTANT) > 0) {
    ways.emplace_back("keep each field of a structure in an array of its own");
  }
  if (CountStreams(loop, pb::MemoryStream::UNKNOWN) > 0) {
    ways.emplace_back(IsFortran(loop)
                          ? "declare its arrays `contiguous`"
                          : "index by the counter, with no division, remainder or variable step");
  }
  return "Make it walk neighbouring elements: " + Join(ways, ", or ") + ".";
}

}  // namespace

std::optional<Obstacles> ObstaclesOf(const pb::Loop& loop, const pb::Profile& profile) {
  if (!CouldBeVectorised(loop, profile)) return {};
  Obstacles obstacles;
  if (!loop.remarks().empty()) {
    const auto known = std::ranges::find_if(
        loop.remarks(), [](const pb::CompilerRemark& remark) { return !remark.advice().empty(); });
    const pb::CompilerRemark& remark = known != loop.remarks().end() ? *known : loop.remarks(0);
    obstacles.push_back({fmt::format("{} says: \"{}\"{}", remark.compiler(), remark.message(),
                                     remark.message().ends_with('.') ? "" : "."),
                         remark.advice()});
  }
  if (loop.dependence() == pb::Loop::FP_REDUCTION && loop.vector_bits() == 0) {
    obstacles.push_back(
        {"It has a floating-point reduction, such as a sum or a minimum, whose order the compiler "
         "must keep.",
         fmt::format("Allow another order, which changes the rounding, with `{} reduction(...)` "
                     "and -fopenmp-simd.",
                     SimdDirective(loop))});
  }
  if (!loop.calls().empty()) obstacles.push_back(OfCalls(loop));
  if (CountStreams(loop, pb::MemoryStream::INDIRECT) > 0) {
    obstacles.push_back(OfIndirectAccess(loop));
  }
  // Among branches, an unknown stride is mostly an index that they choose.
  const bool chosen = loop.paths() > 1 && CountStreams(loop, pb::MemoryStream::UNKNOWN) > 0;
  if (const std::string strides = StridesText(loop); !strides.empty() && !chosen) {
    obstacles.push_back({fmt::format("It walks memory in {}.", strides), StrideAdvice(loop), true});
  }
  // The call that sets errno is a path of its own.
  if (loop.paths() > 1 && loop.calls().empty()) {
    obstacles.push_back({PathsText(loop.paths()),
                         "Move tests that never change out of it, and turn the others into "
                         "selects, minima or maxima."});
  }
  // A remark's advice is mostly for one of the others, which would say it again.
  if (!loop.remarks().empty() && !obstacles.front().advice.empty()) {
    for (std::size_t i = 1; i < obstacles.size(); ++i) obstacles[i].advice.clear();
  }
  return obstacles;
}

std::string SimdDirective(const pb::Loop& loop) {
  return IsFortran(loop) ? "!$omp simd" : "#pragma omp simd";
}

std::size_t CountStreams(const pb::Loop& loop, pb::MemoryStream::Stride stride) {
  return std::ranges::count(loop.streams(), stride, &pb::MemoryStream::stride);
}

}  // namespace qaas
