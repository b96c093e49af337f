// Code that nobody wrote for these tests.
#include <dlfcn.h>
#include <link.h>

#include <cmath>
#include <random>

#include "tests/unit/loops/analysed_loops.h"

namespace qaas {
namespace {

void ExpectSound(const pb::Analysis& analysis) {
  const auto is_ratio = testing::AllOf(testing::Ge(0), testing::Le(1));
  for (const pb::Loop& loop : analysis.loops()) {
    SCOPED_TRACE(loop.address());
    ASSERT_NE(loop.has_cycles(), !loop.problem().empty());
    ASSERT_THAT(loop.vectorisation_ratio(), is_ratio);
    ASSERT_THAT(loop.vector_length_use(), is_ratio);
    ASSERT_THAT(loop.array_access_efficiency(), is_ratio);
    ASSERT_LE(loop.parent(), analysis.loops_size());
    if (!loop.has_cycles()) continue;
    ASSERT_THAT(loop.paths(), testing::AllOf(testing::Ge(1), testing::Le(1000)));
    ASSERT_TRUE(std::isfinite(loop.cycles()) && loop.cycles() > 0);
    const pb::Loop::WhatIfs& what_if = loop.what_if();
    for (const double speedup : {what_if.no_scalar_integer(), what_if.fp_vectorised(),
                                 what_if.fully_vectorised(), what_if.fp_arithmetic_only()}) {
      ASSERT_TRUE(speedup == 0 || (speedup >= 1 && std::isfinite(speedup)));
    }
    ASSERT_LE(what_if.fully_vectorised(), analysis.cpu().vector_bits() / 8.0 + 1e-6);
  }
}

class SystemLibrary : public testing::TestWithParam<const char*> {};

TEST_P(SystemLibrary, IsAnalysedWhole) {
  link_map* loaded = nullptr;
  ASSERT_EQ(dlinfo(dlopen(GetParam(), RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&loaded)), 0);
  const AnalysedLoops loops(fs::path(loaded->l_name), "");
  ExpectSound(loops.analysis());
  const auto& all = loops.analysis().loops();
  EXPECT_GT(all.size(), 100);
  EXPECT_GT(std::ranges::count_if(all, &pb::Loop::has_cycles), 0.8 * all.size());
}

INSTANTIATE_TEST_SUITE_P(, SystemLibrary,
                         testing::Values("libc.so.6", "libm.so.6", "libstdc++.so.6"));

struct Architecture {
  const char* triple;
  const char* cpu;
  // Goes back to `1:`.
  const char* branch;
};

void PrintTo(const Architecture& architecture, std::ostream* out) { *out << architecture.cpu; }

class RandomBytes : public testing::TestWithParam<Architecture> {};

TEST_P(RandomBytes, GiveSoundFiguresOrNone) {
  constexpr int kFunctions = 6000;
  std::mt19937 random(1);
  std::string text;
  for (int function = 0; function < kFunctions; ++function) {
    const std::string name = "f" + std::to_string(function);
    text += ".globl " + name + "\n" + name + ":\n1:\n";
    for (unsigned words = 1 + random() % 3; words > 0; --words) {
      text += ".long " + std::to_string(random()) + "\n";
    }
    text += std::string(".rept 8\nnop\n.endr\n") + GetParam().branch + "\nret\n";
  }
  const TemporaryFolder folder;
  WriteFile(folder.path() / "random.s", text);
  const AnalysedLoops loops(std::string("clang --target=") + GetParam().triple,
                            folder.path() / "random.s", GetParam().cpu);
  ExpectSound(loops.analysis());
  EXPECT_GT(std::ranges::count_if(loops.analysis().loops(), &pb::Loop::has_cycles),
            kFunctions / 20);
}

INSTANTIATE_TEST_SUITE_P(, RandomBytes,
                         testing::Values(Architecture{"x86_64-linux-gnu", "znver4", "jne 1b"},
                                         Architecture{"aarch64-linux-gnu", "neoverse-v2",
                                                      "b.ne 1b"}));

}  // namespace
}  // namespace qaas
