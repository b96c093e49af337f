#include "aggregator/profile/loop_issues.h"

#include <fmt/format.h>

#include "aggregator/compare/wording.h"
#include "aggregator/profile/loop_wording.h"

namespace qaas {
namespace {

using Issue = pb::LoopIssue;

struct Words {
  std::string finding;
  std::string advice;
};

Words OnPaths(const pb::Loop& loop, std::uint32_t count) {
  return {PathsText(count),
          loop.counted()
              ? "Move tests that never change out of the loop, treat edge cases apart, and turn "
                "short branches into selects, minima or maxima."
              : "Test for the most frequent case first, and move rare cases out of line."};
}

Words OnScalarIntegers(const pb::Loop& loop) {
  std::string finding = "Scalar integer and address arithmetic slows it down";
  if (loop.what_if().has_no_scalar_integer()) {
    finding += ": without that it could be " + TimesText(loop.what_if().no_scalar_integer());
  }
  return {finding + ".",
          loop.dependence() == pb::Loop::RECURRENCE && loop.bottleneck() == pb::Loop::LOOP_CARRIED
              ? "Shorten the chain of integer steps that each iteration waits for, "
                "or work on several independent chains at once."
              : "Work out indexes before the loop, keep them as wide as a pointer, "
                "and walk fewer arrays at once."};
}

Words OnStrides(const pb::Loop& loop, std::uint32_t count) {
  const std::string strides = StridesText(loop);
  return {fmt::format("It walks {} in {}.", CountOf(count, "memory stream"),
                      strides.empty() ? "steps that leave gaps" : strides),
          loop.counted() && IsInnermost(loop)
              ? "If it crosses the rows of an array, swap the loops. If it picks fields of "
                "structures, keep each field in an array of its own."
              : "Where the algorithm allows, keep data that is used together side by side."};
}

Words OnShortVectors(const pb::Loop& loop, const pb::CpuModel& cpu) {
  if (loop.vector_bits() == 0) {
    return {"It is mostly scalar, with a few vectors that are narrower than this CPU's.",
            "They pack parts of one iteration. Full vectors need several iterations at once."};
  }
  return {loop.vector_bits() < cpu.vector_bits()
              ? ShortVectorsText(loop, cpu)
              : "Some of its vectors are narrower than this CPU's.",
          loop.vector_bits() == 256
              ? "Try -mprefer-vector-width=512 beside -march=native, and time it, since wider is "
                "not always faster."
              : "Build for this CPU, as with -march=native, or -mcpu=native on Arm. If it is built "
                "so, give the loop more neighbouring elements to work on."};
}

Words WordsFor(const Issue& issue, const pb::Loop& loop, const pb::CpuModel& cpu) {
  const std::uint32_t count = issue.count();
  switch (issue.kind()) {
    case Issue::LITTLE_FMA:
      return {"It multiplies and adds, but under 10% of that is fused.",
              "Build for a CPU with fused multiply-add, as with -march=native, allow "
              "-ffp-contract=fast, and write sums of products as a * b + c."};
    case Issue::EXPENSIVE_FP:
      return {fmt::format(
                  "It has {} for division or square roots{}.", CountOf(count, "instruction"),
                  loop.bottleneck() == pb::Loop::DIVIDER ? ", and the divider sets its pace" : ""),
              "Where a divisor repeats, multiply by its reciprocal, and compare squares in place "
              "of roots. Both change the rounding."};
    case Issue::SCALAR_INTEGER:
      return OnScalarIntegers(loop);
    case Issue::CALLS:
      return {fmt::format("It calls {}.", loop.calls().empty() ? "functions" : CalleesText(loop)),
              "Let small functions be inlined, through a header or -flto, and move calls that "
              "rarely run or always give the same result out of the loop."};
    case Issue::PATHS:
      return OnPaths(loop, count);
    case Issue::NOT_INNERMOST:
      return {fmt::format("Its own body takes {} of the CPU time, beside {} in the loops in it.",
                          FormatShare(loop.share()),
                          FormatShare(std::max(0.0, loop.nest_share() - loop.share()))),
              "Compilers vectorise innermost loops. If those are short, put the longest loop "
              "inside, merge the levels, or make their lengths constants."};
    case Issue::NON_UNIT_STRIDE:
      return OnStrides(loop, count);
    case Issue::INDIRECT_ACCESS:
      return {fmt::format("It reaches {} through an index or a pointer that it has just loaded.",
                          CountOf(count, "memory stream")),
              "Store the data in the order of its use, or copy it into a dense array once if it is "
              "read many times."};
    case Issue::STACK_TRAFFIC:
      return {"Over 20% of its loads are from the stack.",
              "In optimised code that means too few registers: split the loop, or unroll it less."};
    case Issue::GATHER_SCATTER:
      return {fmt::format("It has {}.", CountOf(count, "gather or scatter instruction")),
              "Each costs about as much as one access for each element. Lay the data out so that "
              "neighbouring iterations use neighbouring elements."};
    case Issue::SHORT_VECTORS:
      return OnShortVectors(loop, cpu);
    default:
      return {};
  }
}

}  // namespace

void WordLoopIssues(const pb::CpuModel& cpu, pb::Profile& profile) {
  for (pb::Loop& loop : *profile.mutable_loops()) {
    for (Issue& issue : *loop.mutable_issues()) {
      Words words = WordsFor(issue, loop, cpu);
      issue.set_finding(std::move(words.finding));
      issue.set_advice(std::move(words.advice));
    }
  }
}

}  // namespace qaas
