#include "agent/remarks/matching.h"

#include <set>
#include <sstream>

#include "agent/remarks/gcc_record.h"
#include "agent/remarks/llvm_record.h"
#include "agent/remarks/record_paths.h"
#include "tests/support/shipped_families.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

using Anchor = VectoriserAttempt::Anchor;
using Outcome = LoopMatch::Outcome;

constexpr const char* kCall = "call instruction cannot be vectorized";
constexpr const char* kOrder = "cannot prove it is safe to reorder floating-point operations";
constexpr const char* kVectorised = "vectorized loop (vectorization width: 4)";

VectoriserAttempt At(std::uint32_t line, const Strings& texts, Anchor anchor = Anchor::kStart,
                     std::uint32_t column = 3) {
  VectoriserAttempt attempt{{"a.h", line, column}, anchor, Contains(texts, kVectorised)};
  for (const std::string& text : texts) attempt.messages.push_back({attempt.point, text});
  return attempt;
}

// Of a loop of the unit a.c, on lines 10 to 14 of a.h.
LoopMatch Match(const std::vector<StepRemarks>& steps, const Strings& source = {}) {
  const Families& families = ShippedFamilies();
  pb::LoopRemarks loop;
  loop.set_unit("a.c");
  loop.set_file("a.h");
  loop.set_line(10);
  loop.set_first_line(10);
  loop.set_last_line(14);
  return MatchLoop(loop, source, steps, families);
}

LoopMatch MatchAmong(const VectoriserAttempts& attempts) {
  return Match({{"cc", "a.c", attempts}});
}

Strings Messages(const LoopMatch& match) {
  Strings messages;
  for (const pb::CompilerRemark& remark : match.remarks) messages.push_back(remark.message());
  return messages;
}

TEST(RemarkMatching, NeighboursAndUnrolledInnerLoopsLendNoReason) {
  EXPECT_EQ(MatchAmong({At(9, {kCall}), At(12, {kCall}), At(15, {kCall})}).outcome,
            Outcome::kNotFound);
  EXPECT_EQ(MatchAmong({At(10, {"multiple nested loops"}, Anchor::kOuterStatement),
                        At(12, {kCall}, Anchor::kTest)})
                .outcome,
            Outcome::kNotFound);
}

TEST(RemarkMatching, AnOuterLoopThatIsPlacedOnItsLineYieldsToIt) {
  EXPECT_THAT(Messages(MatchAmong({At(10, {"multiple nested loops"}, Anchor::kOuterStatement),
                                   At(11, {"control flow in loop"}, Anchor::kAnyStatement)})),
              ElementsAre("control flow in loop"));
}

TEST(RemarkMatching, TheHeadOfALoopCountsThoughItHasNoInstruction) {
  Strings source = {"  for (;;) before();",
                    "#pragma omp parallel for \\",
                    "    private(x)",
                    "  for (i = 0; i < n; ++i)",
                    "  {",
                    "    double x;",
                    "",
                    "// Why.",
                    "    double y;",
                    "    work();"};
  const auto found = [&](std::uint32_t line, Anchor anchor) {
    return Match({{"cc", "a.c", {At(line, {kCall}, anchor)}}}, source).remarks.size();
  };
  EXPECT_EQ(found(2, Anchor::kStart), 1);
  EXPECT_EQ(found(5, Anchor::kTest), 1);
  EXPECT_EQ(found(1, Anchor::kStart) + found(1, Anchor::kTest), 0);
  // Now the loop above has ended before.
  source[8] = "  } FOR_EACH(i) {";
  EXPECT_EQ(found(2, Anchor::kStart) + found(5, Anchor::kTest), 0);
}

TEST(RemarkMatching, OnlyItsOwnUnitSpeaksForALoopInAHeader) {
  const StepRemarks other{"cc", "b.c", {At(10, {kCall})}};
  EXPECT_THAT(Messages(Match({other, {"cc", "a.c", {At(10, {kOrder})}}})), ElementsAre(kOrder));
  EXPECT_EQ(Match({other}).outcome, Outcome::kNotAsked);
}

TEST(RemarkMatching, CopiesKeepOnlyTheReasonsThatTheyShare) {
  EXPECT_THAT(Messages(MatchAmong({At(10, {kOrder, kCall, kCall}), At(10, {kCall, "vague"})})),
              ElementsAre(kCall));
  EXPECT_EQ(MatchAmong({At(10, {kOrder}), At(10, {kCall})}).outcome, Outcome::kAmbiguous);
}

TEST(RemarkMatching, ItIsSaidThatOnlySomeCopiesWereVectorised) {
  const LoopMatch match = MatchAmong({At(10, {kOrder}), At(10, {kVectorised})});
  ASSERT_THAT(Messages(match), ElementsAre(kVectorised, kOrder));
  EXPECT_THAT(match.remarks[0].advice(), HasSubstr("only some"));
  // Two loops on one line are no copies.
  EXPECT_EQ(MatchAmong({At(10, {kOrder}), At(10, {kVectorised}, Anchor::kStart, 40)}).outcome,
            Outcome::kAmbiguous);
}

TEST(RemarkMatching, TheLinkOverrulesTheCompile) {
  EXPECT_THAT(Messages(Match({{"cc", "a.c", {At(10, {kCall})}}, {"cc", "", {At(10, {kOrder})}}})),
              ElementsAre(kOrder));
}

TEST(RemarkMatching, UnknownMessagesAreKeptWithoutAdviceAndFew) {
  const LoopMatch match = MatchAmong({At(10, {"a", "b", "a", "c", "d"})});
  ASSERT_THAT(Messages(match), ElementsAre("a", "b", "c"));
  EXPECT_THAT(match.remarks[0].advice(), IsEmpty());
}

TEST(RemarkPaths, ANameThatFitsTwoFilesIsNeither) {
  const std::set<fs::path> files = {"/r/a/util.c", "/r/b/util.c", "/r/a/own.c", "/r/inc/x.h"};
  const std::vector<LoggedStep> log = {
      {.folder = "/r/a"}, {.folder = "/r/b"}, {.links = true, .folder = "/r"}};
  const auto resolve = [&](std::size_t step, const std::string& spelt) {
    return RecordPaths("/r", log[step], log).Resolve(spelt, [&](const fs::path& file) {
      return files.contains(file);
    });
  };
  EXPECT_EQ(resolve(1, "util.c"), "b/util.c");
  EXPECT_EQ(resolve(2, "util.c"), "");
  EXPECT_EQ(resolve(2, "own.c"), "a/own.c");
  for (const char* spelt : {"./inc/x.h", "a/./inc/x.h", "../inc/x.h", "/r/inc/x.h"}) {
    EXPECT_EQ(resolve(2, spelt), "inc/x.h") << spelt;
  }
  EXPECT_EQ(resolve(0, "removed.c"), "a/removed.c");
}

// The reasons for a loop that missed these, with "-" for the end of a vector size.
Strings GccReasons(const Strings& missed) {
  std::stringstream record;
  record << "Analyzing loop at a.c:3\n";
  for (const std::string& text : missed) {
    record << "a.c:3:5: "
           << (text == "-" ? "note:  ***** Analysis  failed with vector mode V2DF"
                           : "missed:   " + text)
           << '\n';
  }
  record << "a.c:3:5: missed: couldn't vectorize loop\na.c:9:1: missed: about something else\n";
  const VectoriserAttempts attempts = ReadGccRecord(record);
  Strings reasons;
  for (const VectoriserMessage& message : attempts.at(0).messages) reasons.push_back(message.text);
  return reasons;
}

TEST(GccRecord, TheReasonIsThatOfTheFirstSizeWithVectors) {
  const std::string none = "not vectorized: no vectype for stmt: _4 = *_3;";
  EXPECT_THAT(GccReasons({none, "bad data references.", "-", "step unknown.", "the reason",
                          "bad data dependence.", "-", "another", "-", none, "-"}),
              ElementsAre("the reason"));
  EXPECT_THAT(GccReasons({none, "-"}), ElementsAre("not vectorized: no vectype for stmt"));
}

TEST(GccRecord, IntermediateCodeIsCutOff) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"statement clobbers memory: _5 = ext (_4);", "statement clobbers memory: ext"},
      {"statement clobbers memory: operator delete (_40, _37);",
       "statement clobbers memory: operator delete"},
      {"statement clobbers memory: __builtin_memset (&n, 0, 8);",
       "statement clobbers memory: __builtin_memset"},
      {"statement clobbers memory: _5 = f_12(D) (_4);", "statement clobbers memory"},
      {"statement clobbers memory: _5 = _7 (_4);", "statement clobbers memory"},
      {"possible dependence between data-refs (*a_5(D))[_6] and *_7",
       "possible dependence between data-refs"},
      {"possible dependence between data-refs grid[i_3] and grid[_2]",
       "possible dependence between data-refs"},
      {"possible alias involving gather/scatter between *_7 and *_7",
       "possible alias involving gather/scatter"},
      {"not vectorized: volatile type: x ={v} y;", "not vectorized: volatile type"},
      {"tests exceeds 10 (--param vect-max)", "tests exceeds 10 (--param vect-max)"},
  };
  for (const auto& [raw, clean] : cases) EXPECT_THAT(GccReasons({raw, "-"}), ElementsAre(clean));
}

TEST(RemarkRecords, OneThatIsCutShortGivesNoAttempt) {
  std::stringstream gcc("Analyzing loop at a.c:3\na.c:3:5: missed: step unknown.\n: note: \n");
  EXPECT_THAT(ReadGccRecord(gcc), IsEmpty());
  std::stringstream llvm("--- !Missed\nPass: loop-vectorize\nName: MissedDetails\nDebugLoc: { Fi");
  EXPECT_THAT(ReadLlvmRecord(llvm), IsEmpty());
}

}  // namespace
}  // namespace qaas
