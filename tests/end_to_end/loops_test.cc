// From a program's source to its loops, and what to do about them.
#include <algorithm>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::HasSubstr;

constexpr std::string_view kSubject = R"(#include <stdio.h>
static float values[1024];
__attribute__((noinline)) void shrink(float* a, int n) {
  for (int i = 0; i < n; ++i) {
    a[i] = 1 + 3 / a[i];  // <b>hot</b>
  }
}
int main(int argc, char** argv) {
  for (int i = 0; i < 1024; ++i) values[i] = i + 1;
  for (int round = 0; round < 500000; ++round) shrink(values, 1023 + argc);
  printf("value %.4f\n", values[7]);
}
)";

class Loops : public Project {
 protected:
  Loops() { Write("shrink.c", kSubject); }
};

void ExpectScalarDivision(const pb::Profile& profile) {
  ASSERT_FALSE(profile.loops().empty());
  const pb::Loop& loop = profile.loops(0);
  EXPECT_EQ(loop.function(), "shrink");
  EXPECT_THAT(loop.file(), testing::EndsWith("shrink.c"));
  EXPECT_EQ(loop.first_line(), 4);
  EXPECT_EQ(loop.last_line(), 5);
  EXPECT_GT(loop.share(), 0.7);
  EXPECT_EQ(loop.vector_bits(), 0);
  EXPECT_EQ(loop.bottleneck(), pb::Loop::DIVIDER);
  const auto issue =
      std::ranges::find(loop.issues(), pb::LoopIssue::EXPENSIVE_FP, &pb::LoopIssue::kind);
  ASSERT_NE(issue, loop.issues().end());
  EXPECT_NE(issue->advice(), "");

  double by_instruction = 0;
  for (const pb::Loop::Instruction& instruction : loop.instructions())
    by_instruction += instruction.share();
  EXPECT_NEAR(by_instruction, loop.share(), 1e-9);
  const auto line = std::ranges::find(loop.lines(), 5U, &pb::Loop::Line::line);
  ASSERT_NE(line, loop.lines().end());
  EXPECT_THAT(line->text(), HasSubstr("<b>hot</b>"));

  EXPECT_GE(profile.metrics().loop_share(), loop.share());
  EXPECT_LE(profile.metrics().loop_share(), profile.metrics().user_code_share() + 1e-9);
  EXPECT_GT(profile.metrics().potential().fully_vectorised().speedup(), 1.3);
  EXPECT_EQ(profile.metrics().potential().fully_vectorised().loops_for_80_percent(), 1);
}

TEST_F(Loops, OfABuiltProgramLeadToItsLine) {
  ASSERT_TRUE(Shell("gcc -O2 -fno-tree-vectorize -g shrink.c -o shrink").ok());
  const Captured shown = Qaas({"profile", "--out", In("out"), "--", "./shrink"});
  ASSERT_EQ(shown.exit_code, 0) << shown.err;
  const pb::Report report = ReadReport();
  ExpectScalarDivision(report.profiles(0));
  ASSERT_EQ(report.recommendations_size(), 1);
  EXPECT_EQ(report.recommendations(0).line(), 4);
  EXPECT_THAT(shown.out + shown.err, HasSubstr("shrink.c:4"));
}

TEST_F(Loops, OfAStrippedProgramKeepTheirFigures) {
  ASSERT_TRUE(Shell("gcc -O2 -fno-tree-vectorize -s shrink.c -o shrink").ok());
  ASSERT_EQ(Qaas({"profile", "--out", In("out"), "--", "./shrink"}).exit_code, 0);
  const pb::Loop loop = ReadReport().profiles(0).loops().at(0);
  EXPECT_FALSE(loop.has_first_line());
  EXPECT_EQ(loop.bottleneck(), pb::Loop::DIVIDER);
}

TEST_F(Loops, OfATemplateCountForItsLambda) {
  Write("sum.cc", R"(#include <cstdio>
template <class Body> inline void ForAll(int n, Body body) {
  for (int i = 0; i < n; ++i) body(i);
}
double values[1024];
int main(int argc, char**) {
  double sum = 0;
  for (int round = 0; round < 200000; ++round)
    ForAll(1023 + argc, [&](int i) { sum += values[i]; });
  std::printf("value %g\n", sum);
}
)");
  Write("qaas.yaml", R"(
build: {command: "{cxx} sum.cc -o sum", executable: sum}
check: [{value: 'value (\S+)'}]
variants: [{name: plain, compiler: gcc, flags: -O2}, {name: more, compiler: gcc, flags: -O3}]
baseline: plain
measure: {rounds: 1, margin: 40%}
profile: all
)");
  const pb::Report report = Verdict();
  EXPECT_EQ(report.comparison(0).function(), "main::{lambda}");
  for (const pb::VariantReport& variant : report.variants()) {
    EXPECT_GT(report.comparison(0).seconds().at(variant.name()), 0.6 * variant.seconds());
  }
  EXPECT_EQ(report.loop_comparison().at(0).variants_size(), 2);
}

TEST_F(Loops, AreSetSideBySideInACampaign) {
  Write("qaas.yaml", R"(
build: {command: "{cc} shrink.c -o shrink", executable: shrink}
check: [{value: 'value (\S+)'}]
variants:
  - {name: plain, compiler: gcc, flags: -O2 -fno-tree-vectorize}
  - {name: wide, compiler: clang, flags: -O3}
baseline: plain
measure: {rounds: 3}
profile: all
)");
  const pb::Report report = Verdict();
  ExpectScalarDivision(report.profiles(0));
  EXPECT_EQ(report.profiles(0).loops(0).file(), "shrink.c");
  const auto row = std::ranges::find(report.loop_comparison(), 4U, &pb::LoopComparisonRow::line);
  ASSERT_NE(row, report.loop_comparison().end());
  EXPECT_EQ(row->variants().at("plain").vector_bits(), 0);
  EXPECT_EQ(row->variants().at("wide").vector_bits(), 128);
  EXPECT_THAT(row->summary(), HasSubstr("128-bit under wide"));
}

}  // namespace
}  // namespace qaas
