#include <algorithm>

#include "common/subprocess.h"
#include "tests/unit/loops/analysed_loops.h"

namespace qaas {
namespace {

using Issue = pb::LoopIssue;
using Loop = pb::Loop;
using Stream = pb::MemoryStream;

struct KernelBuild {
  std::string compiler;
  // Of the triad's main loop.
  unsigned vector_bits = 0;
  std::string cpu = "skylake-avx512";

  std::string source() const {
    return compiler.find("fortran") != std::string::npos || compiler.starts_with("flang")
               ? "kernels.f90"
               : "kernels.c";
  }
};

void PrintTo(const KernelBuild& build, std::ostream* out) { *out << build.compiler; }

bool Has(const Loop& loop, Issue::Kind kind) {
  return std::ranges::count(loop.issues(), kind, &Issue::kind) > 0;
}

int Streams(const Loop& loop, Stream::Stride stride) {
  return int(std::ranges::count(loop.streams(), stride, &Stream::stride));
}

class Kernels : public testing::TestWithParam<KernelBuild> {
 protected:
  void SetUp() override {
    const KernelBuild& build = GetParam();
    if (!Capture({.arguments = {"sh", "-c", "command -v " + Split(build.compiler, ' ')[0]}}).ok()) {
      GTEST_SKIP() << build.compiler << " is not installed";
    }
    loops_.emplace(build.compiler + " -g -fPIC", build.source(), build.cpu);
  }

  unsigned LineOf(const std::string& comment) const {
    const std::string text = ReadFile(LoopSubject(GetParam().source()));
    return 1 + std::ranges::count(text.substr(0, text.find(" " + comment + "\n")), '\n');
  }

  // The main loop and its remainders, each checked for what all kernels have in common.
  std::vector<Loop> Innermost(const std::string& function, const std::string& comment = "") const {
    std::vector<Loop> found;
    for (const Loop& loop : loops_->In(function)) {
      EXPECT_EQ(loop.problem(), "") << function;
      if (loop.level() != Loop::SINGLE && loop.level() != Loop::INNERMOST) continue;
      found.push_back(loop);
      EXPECT_EQ(fs::path(loop.file()).filename(), GetParam().source());
      // A vectorised Fortran loop has only the lines of its body, and of its sum's start.
      const unsigned line = LineOf(comment.empty() ? function : comment);
      EXPECT_NEAR(loop.line(), line, loop.vector_bits() > 0 || function == "reduction" ? 1 : 0)
          << function;
      EXPECT_GE(loop.first_line(), line - 1) << function;
      EXPECT_TRUE(loop.counted()) << function;
      EXPECT_GT(loop.cycles(), 0) << function;
    }
    return found;
  }

  void ExpectPlain(const Loop& loop, int arrays) const {
    EXPECT_EQ(loop.paths(), 1);
    EXPECT_EQ(Streams(loop, Stream::UNIT), arrays) << StridesOf(loop);
    EXPECT_EQ(loop.array_access_efficiency(), 1) << StridesOf(loop);
  }

  std::optional<AnalysedLoops> loops_;
};

TEST_P(Kernels, FallIntoTheirClasses) {
  for (const Loop& loop : Innermost("reduction")) {
    ExpectPlain(loop, 1);
    EXPECT_EQ(loop.dependence(), Loop::FP_REDUCTION);
  }
  unsigned widest = 0;
  for (const Loop& loop : Innermost("triad")) {
    ExpectPlain(loop, 3);
    EXPECT_EQ(loop.dependence(), Loop::INDEPENDENT);
    EXPECT_EQ(loop.vectorisation_ratio(), loop.vector_bits() > 0 ? 1 : 0);
    widest = std::max(widest, loop.vector_bits());
  }
  EXPECT_EQ(widest, GetParam().vector_bits);
  for (const Loop& loop : Innermost("strided")) {
    EXPECT_TRUE(Has(loop, Issue::NON_UNIT_STRIDE));
    if (Has(loop, Issue::GATHER_SCATTER)) continue;
    EXPECT_THAT(StridesOf(loop), testing::HasSubstr("CONSTANT 136"));
  }
  for (const Loop& loop : Innermost("indirect")) {
    EXPECT_EQ(Streams(loop, Stream::INDIRECT), 1) << StridesOf(loop);
    EXPECT_EQ(Streams(loop, Stream::UNIT), 1) << StridesOf(loop);
  }
  for (const Loop& loop : Innermost("divide")) {
    ExpectPlain(loop, 1);
    EXPECT_TRUE(Has(loop, Issue::EXPENSIVE_FP));
  }
  for (const Loop& loop : Innermost("call")) {
    ExpectPlain(loop, 1);
    EXPECT_THAT(loop.calls(), testing::ElementsAre(testing::StartsWith("opaque")));
    EXPECT_TRUE(Has(loop, Issue::CALLS));
  }
  for (const Loop& loop : Innermost("branchy")) {
    EXPECT_TRUE(Has(loop, Issue::PATHS));
    EXPECT_EQ(loop.array_access_efficiency(), 1) << StridesOf(loop);
  }
  for (const Loop& loop : Innermost("nested", "nested inner")) {
    ExpectPlain(loop, 1);
    ASSERT_EQ(loop.level(), Loop::INNERMOST);
    const Loop& outer = loops_->analysis().loops(int(loop.parent()) - 1);
    EXPECT_EQ(outer.line(), LineOf("nested outer"));
    EXPECT_TRUE(Has(outer, Issue::NOT_INNERMOST));
  }
  if (GetParam().source() != "kernels.c") return;

  // Six cases and the default.
  for (const Loop& loop : Innermost("cases")) EXPECT_EQ(loop.paths(), 7);
  const bool inlines = GetParam().compiler.find("-O0") == std::string::npos;
  for (const Loop& loop : Innermost(inlines ? "inlines" : "square_all", "inlined")) {
    EXPECT_EQ(loop.source_function(), "square_all");
    EXPECT_THAT(loop.last_line() - LineOf("inlined"), testing::AnyOf(1, 2));
    EXPECT_EQ(std::ranges::count(loop.instructions(), "square", &Loop::Instruction::inlined) > 0,
              inlines);
  }
}

const std::string kArm = "clang --target=aarch64-linux-gnu";

INSTANTIATE_TEST_SUITE_P(OnAarch64, Kernels,
                         testing::ValuesIn(std::vector<KernelBuild>{
                             {kArm + " -O0", 0, "neoverse-n1"},
                             {kArm + " -O2", 128, "neoverse-n1"},
                             {kArm + " -O3 -ffast-math -march=armv8.2-a+sve", 256,
                              "neoverse-v1"}}));

#ifdef __x86_64__
INSTANTIATE_TEST_SUITE_P(
    OnX86, Kernels,
    testing::ValuesIn(std::vector<KernelBuild>{
        {"gcc -O0"},
        {"gcc -O1"},
        {"gcc -O2 -fno-tree-vectorize -fno-plt -fcf-protection"},
        {"gcc -O3", 128},
        {"gcc -O3 -march=haswell -funroll-loops", 256},
        {"gcc -Ofast -march=skylake-avx512 -mprefer-vector-width=512", 512},
        {"clang -O0"},
        {"clang -O2", 128},
        {"clang -O3 -ffast-math -march=skylake-avx512 -mprefer-vector-width=512", 512},
        {"clang-19 -O3 -march=haswell", 256},
        {"gfortran -O0"},
        {"gfortran -O1"},
        {"gfortran -O3 -march=haswell", 256},
        {"flang-new-19 -O2", 128}}));

TEST(JumpTables, AreReadInAProgramAtAFixedAddress) {
  for (const std::string compiler : {"gcc -O0", "gcc -O2", "clang -O0", "clang -O2"}) {
    const AnalysedLoops loops(compiler + " -fno-pic", "kernels.c", "",
                              "-e triad --defsym=opaque=triad");
    EXPECT_EQ(loops.Only("cases").paths(), 7) << compiler;
  }
}

TEST(CxxLoops, CountForTheirLambdaAndEndWhereACallNeverReturns) {
  for (const std::string compiler : {"gcc -Os", "gcc -O3", "clang -O2"}) {
    const AnalysedLoops loops(compiler + " -g -fPIC -x c++", "templates.cc.in", "");
    EXPECT_EQ(loops.In("Scale").front().source_function(), "Scale::{lambda}") << compiler;
    EXPECT_EQ(loops.In("Scale").front().line(), 9) << compiler;
    EXPECT_EQ(loops.In("Checked").front().paths(), 1) << compiler;
  }
}

TEST(StrippedFiles, HaveTheSameLoops) {
  AnalysedLoops loops("gcc -O2 -fPIC -fvisibility=hidden", "kernels.c", "");
  const pb::Analysis before = loops.analysis();
  ASSERT_TRUE(Capture({.arguments = {"strip", loops.file()}}).ok());
  loops.Analyse();
  EXPECT_GE(before.loops_size(), 10);
  EXPECT_EQ(loops.analysis().loops_size(), before.loops_size());
  EXPECT_EQ(loops.Only("cases").paths(), 7);
  EXPECT_FALSE(loops.Only("cases").has_line());
}
#endif

}  // namespace
}  // namespace qaas
