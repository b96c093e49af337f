#include "agent/remarks/matching.h"

#include <algorithm>

#include "agent/remarks/loop_head.h"

namespace qaas {
namespace {

using Anchor = VectoriserAttempt::Anchor;
using Outcome = LoopMatch::Outcome;
using Remarks = std::vector<pb::CompilerRemark>;

constexpr std::size_t kMostRemarks = 3;
constexpr const char* kSomeCopiesAdvice =
    "The compiler made several copies of this loop, as inlining and templates do, and vectorised "
    "only some. The scalar code that runs is one of the others, or a vector loop's remainder.";

struct Candidate {
  const StepRemarks* step = nullptr;
  const VectoriserAttempt* attempt = nullptr;
};
using Candidates = std::vector<Candidate>;

// A header's loop has other fates in other units, so those count only if its own is not known.
std::vector<const StepRemarks*> StepsThatMayHaveMade(const pb::LoopRemarks& loop,
                                                     const std::vector<StepRemarks>& steps) {
  std::vector<const StepRemarks*> chosen;
  for (const StepRemarks& step : steps) {
    if (step.unit.empty() || loop.unit().empty() || step.unit == loop.unit() ||
        step.unit == loop.file()) {
      chosen.push_back(&step);
    }
  }
  return chosen;
}

// Where attempts of these kinds may stand, for one loop.
struct Stretch {
  std::vector<Anchor> anchors;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;

  bool Holds(const VectoriserAttempt& attempt) const {
    return std::ranges::count(anchors, attempt.anchor) > 0 && attempt.point.line >= first_line &&
           attempt.point.line <= last_line;
  }
};

// The surest first.
std::vector<Stretch> StretchesOf(const pb::LoopRemarks& loop, const Strings& source) {
  std::vector<Stretch> stretches = {{{Anchor::kStart, Anchor::kTest}, loop.line(), loop.line()}};
  const std::optional<LoopHead> opening = HeadAround(source, loop.first_line());
  // For Clang, an OpenMP loop starts at its pragma.
  for (const std::optional<LoopHead>& head : {HeadAt(source, loop.line()), opening}) {
    if (head) stretches.push_back({{Anchor::kStart}, head->directives, head->statement});
  }
  stretches.push_back({{Anchor::kAnyStatement}, loop.first_line(), loop.last_line()});
  // The test of an OpenMP loop has no line, so GCC takes a statement near its start. It reports on
  // every loop of a nest, so an unrolled inner loop does not pass for this one.
  stretches.push_back({{Anchor::kTest, Anchor::kAnyStatement, Anchor::kOuterStatement},
                       opening ? opening->statement : loop.first_line(),
                       loop.last_line()});
  return stretches;
}

Candidates AttemptsAt(const pb::LoopRemarks& loop, const Strings& source,
                      const std::vector<const StepRemarks*>& steps) {
  Candidates found;
  for (const Stretch& stretch : StretchesOf(loop, source)) {
    for (const StepRemarks* step : steps) {
      for (const VectoriserAttempt& attempt : step->attempts) {
        if (attempt.point.file == loop.file() && stretch.Holds(attempt)) {
          found.push_back({step, &attempt});
        }
      }
    }
    if (!found.empty()) break;
  }
  // It may be this loop before its inner ones were unrolled, but also one around it.
  const auto outer = [](const Candidate& candidate) {
    return candidate.attempt->anchor == Anchor::kOuterStatement;
  };
  return std::ranges::any_of(found, outer) ? Candidates() : found;
}

bool IsOfLink(const Candidate& candidate) { return candidate.step->unit.empty(); }

// Under LTO the link has the last word, but LLVM keeps what the compile has vectorised.
Candidates WithoutSuperseded(Candidates candidates) {
  if (std::ranges::none_of(candidates, IsOfLink)) return candidates;
  std::erase_if(candidates, [](const Candidate& candidate) {
    return !IsOfLink(candidate) &&
           (!candidate.attempt->vectorised || candidate.attempt->anchor != Anchor::kStart);
  });
  return candidates;
}

pb::CompilerRemark RemarkOf(const Candidate& candidate, const VectoriserMessage& message,
                            const Families& families) {
  const bool placed = !message.point.file.empty() && message.point.line > 0;
  const SourcePoint& point = placed ? message.point : candidate.attempt->point;
  pb::CompilerRemark remark;
  remark.set_compiler(candidate.step->compiler);
  remark.set_file(ValidUtf8(point.file));
  remark.set_line(point.line);
  remark.set_message(ValidUtf8(message.text));
  remark.set_advice(families.AdviceOn(message.text));
  return remark;
}

bool SayTheSame(const pb::CompilerRemark& a, const pb::CompilerRemark& b) {
  return a.message() == b.message() || (!a.advice().empty() && a.advice() == b.advice());
}

// What is said of every one of them is true of the one that ran.
Remarks SaidOfAll(const Candidates& candidates, const Families& families) {
  Remarks shared;
  for (const Candidate& candidate : candidates) {
    Remarks own;
    for (const VectoriserMessage& message : candidate.attempt->messages) {
      pb::CompilerRemark remark = RemarkOf(candidate, message, families);
      const auto same = [&](const auto& other) { return SayTheSame(remark, other); };
      if (std::ranges::none_of(own, same) &&
          (&candidate == &candidates.front() || std::ranges::any_of(shared, same))) {
        own.push_back(std::move(remark));
      }
    }
    shared = std::move(own);
  }
  // Beside a message that we know, the others are vaguer words for the same.
  const auto unknown = [](const pb::CompilerRemark& remark) { return remark.advice().empty(); };
  if (!std::ranges::all_of(shared, unknown)) std::erase_if(shared, unknown);
  return shared;
}

Remarks Explain(const Candidates& candidates, const Families& families) {
  Candidates vectorised;
  Candidates failed;
  for (const Candidate& candidate : candidates) {
    (candidate.attempt->vectorised ? vectorised : failed).push_back(candidate);
  }
  if (vectorised.empty() || failed.empty()) return SaidOfAll(candidates, families);

  const Candidate& first = vectorised.front();
  const auto same_loop = [&](const Candidate& other) {
    return other.attempt->point == first.attempt->point;
  };
  if (!std::ranges::all_of(candidates, same_loop)) return {};
  Remarks remarks = SaidOfAll(failed, families);
  remarks.insert(remarks.begin(), RemarkOf(first, first.attempt->messages.back(), families))
      ->set_advice(kSomeCopiesAdvice);
  return remarks;
}

// LLVM's compile unrolls a loop that it could not vectorise, and the link then fails on each part
// in its own way. A reason that the compile gave and the link repeats is the source loop's.
Remarks RepeatedByLink(const Candidates& candidates, const Families& families) {
  Candidates compiled = candidates;
  std::erase_if(compiled, IsOfLink);
  for (const Candidate& candidate : candidates) {
    if (compiled.empty() || !IsOfLink(candidate)) continue;
    Candidates both = compiled;
    both.push_back(candidate);
    if (Remarks shared = SaidOfAll(both, families); !shared.empty()) return shared;
  }
  return {};
}

bool SaysAnything(const StepRemarks* step) {
  return std::ranges::any_of(
      step->attempts, [](const VectoriserAttempt& attempt) { return !attempt.messages.empty(); });
}

}  // namespace

LoopMatch MatchLoop(const pb::LoopRemarks& loop, const Strings& source,
                    const std::vector<StepRemarks>& steps, const Families& families) {
  const std::vector<const StepRemarks*> makers = StepsThatMayHaveMade(loop, steps);
  if (makers.empty()) return {Outcome::kNotAsked};
  if (std::ranges::none_of(makers, SaysAnything)) return {Outcome::kVectoriserSilent};
  const Candidates candidates = AttemptsAt(loop, source, makers);
  Remarks remarks = Explain(WithoutSuperseded(candidates), families);
  if (remarks.empty()) remarks = RepeatedByLink(candidates, families);
  if (remarks.empty()) return {candidates.size() > 1 ? Outcome::kAmbiguous : Outcome::kNotFound};
  remarks.resize(std::min(remarks.size(), kMostRemarks));
  return {Outcome::kExplained, std::move(remarks)};
}

}  // namespace qaas
