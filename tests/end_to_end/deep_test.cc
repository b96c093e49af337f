#include <fmt/format.h>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Deep : public Project {
 protected:
  // Two files that each spin for a time that the macros of their flags decide.
  void WriteProject(const std::string& first_ms, const std::string& second_ms,
                    const std::string& rest) const {
    Write("spin.h", R"(#include <time.h>
#ifndef __NO_MATH_ERRNO__
#define __NO_MATH_ERRNO__ 0
#endif
static inline __attribute__((always_inline)) void spin(int ms) {
  struct timespec start, now;
  clock_gettime(CLOCK_MONOTONIC, &start);
  do {
    for (volatile int i = 0; i < 20000; ++i) {}
    clock_gettime(CLOCK_MONOTONIC, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1e6 < ms);
}
)");
    constexpr std::string_view kFile =
        "#include \"spin.h\"\n__attribute__((noinline)) void {}(void) {{ spin({}); }}\n";
    Write("first.c", fmt::format(kFile, "first", first_ms));
    Write("sub dir/second[1].c", fmt::format(kFile, "second", second_ms));
    Write("main.c", R"(#include <stdio.h>
void first(void), second(void);
int main(void) { first(); second(); printf("answer = %d\n", ANSWER); }
)");
    Write("Makefile", R"(CFLAGS = -O2 -I. -DANSWER=42
p:
	$(CC) $(CFLAGS) -c main.c first.c 'sub dir/second[1].c'
	$(CC) $(LDFLAGS) *.o -o p
)");
    Write("qaas.yaml", "check: [{value: 'answer = (\\S+)'}]\nmeasure: {margin: 20%}\n" + rest);
  }

  // A short search, where the real one would show nothing more.
  void UsePreset(const std::string& sets, const std::string& options) {
    environment_["QAAS_COMPILERS"] =
        Put(In("presets/deep.yaml"),
            fmt::format(
                "presets: {{deep: {{sets: {}, search: {{on_leaders: [], options: {}}}}}}}\n", sets,
                options))
            .parent_path();
  }

  bool HasTheWinnersCode(const std::string& program) const {
    return Shell(fmt::format("objcopy -O binary -j .text {} ../1 && objcopy -O binary -j .text "
                             "../out/best/p ../2 && cmp ../1 ../2",
                             program))
        .ok();
  }
};

using DeepAlone = Deep;

constexpr const char* kWithMake = "build: {command: make, executable: p}\nvariants: deep\n";

TEST_F(DeepAlone, KeepsJustTheUsefulFlagAndPrintsMakeSettingsThatGiveItsCode) {
  WriteProject("__NO_MATH_ERRNO__ ? 20 : 60", "0", std::string(kWithMake) + "compilers: [gcc]\n");
  const pb::Report report = Verdict();
  EXPECT_EQ(report.verdict().best(), "gcc_O2_noerrno");
  EXPECT_EQ(VariantOf(report, "gcc_O2_noerrno").flags(), "-O2 -fno-math-errno");
  ASSERT_EQ(report.search().worths_size(), 1);
  EXPECT_GT(report.search().worths(0).speedup().low(), 1.5);
  EXPECT_THAT(ReadFile(In("out/summary.md")), HasSubstr("| `-fno-math-errno` |"));
  ASSERT_TRUE(Shell(report.search().plain_command()).ok()) << report.search().why_not_plain();
  EXPECT_TRUE(HasTheWinnersCode("p"));
}

TEST_F(DeepAlone, MixesTwoFilesThatEachNeedAnotherFlagAndBuildsThatAgainExactly) {
  UsePreset("[[O2]]", "[noerrno, finite]");
  WriteProject("__FINITE_MATH_ONLY__ ? 110 : __NO_MATH_ERRNO__ ? 15 : 60",
               "__NO_MATH_ERRNO__ ? 110 : __FINITE_MATH_ONLY__ ? 15 : 60",
               std::string(kWithMake) + "compilers: [gcc]\n");
  const pb::Report report = Verdict();
  EXPECT_THAT(report.verdict().best(), testing::StartsWith("gcc_mix_"));
  EXPECT_GT(report.verdict().speedup().value(), 2.5);
  EXPECT_TRUE(VariantOf(report, report.verdict().best()).relaxed_math());
  EXPECT_THAT(report.search().why_not_plain(), HasSubstr("files have flags of their own"));
  ASSERT_TRUE(Qaas({"with", In("out/best/variant.yaml"), "--", "make"}).ok());
  EXPECT_TRUE(HasTheWinnersCode("p"));
}

TEST_F(DeepAlone, MixesTwoCompilers) {
  UsePreset("[[O2]]", "[]");
  WriteProject("\n#ifdef __clang__\n80\n#else\n15\n#endif\n",
               "\n#ifdef __clang__\n15\n#else\n80\n#endif\n",
               std::string(kWithMake) + "compilers: [gcc, clang]\n");
  EXPECT_GT(Verdict().verdict().speedup().value(), 2);
  ASSERT_TRUE(Qaas({"with", In("out/best/variant.yaml"), "--", "make"}).ok());
  EXPECT_TRUE(HasTheWinnersCode("p"));
}

TEST_F(DeepAlone, PrintsCMakeSettingsOnlyWhereTheProjectObeysThem) {
  UsePreset("[[O2]]", "[noerrno]");
  WriteProject("__NO_MATH_ERRNO__ ? 20 : 60", "0", R"(variants: deep
compilers: [gcc]
profile: none
build: {command: "cmake -B b -DCMAKE_BUILD_TYPE=Release && cmake --build b", executable: b/p}
)");
  const std::string project = R"(cmake_minimum_required(VERSION 3.20)
project(p C)
add_executable(p main.c first.c second.c)
target_compile_definitions(p PRIVATE ANSWER=42)
)";
  Write("second.c", "void second(void) {}\n");
  Write("CMakeLists.txt", project);
  const std::string command = Verdict().search().plain_command();
  ASSERT_TRUE(Shell(command).ok());
  EXPECT_TRUE(HasTheWinnersCode("b/p"));

  RemoveTree(In("project/b"));
  Write("CMakeLists.txt", project + "set(CMAKE_C_FLAGS_RELEASE -O3)\n");
  const pb::Search search = Verdict().search();
  EXPECT_THAT(search.plain_command(), IsEmpty());
  EXPECT_THAT(search.why_not_plain(), HasSubstr("did not give the winner's code"));
}

TEST_F(Deep, ACompilerThatCrashesOrHangsOrMiscompilesCostsThatCandidateAlone) {
  UsePreset("[[O2]]", "[tracer, pta, sched, direct, noerrno]");
  WriteProject("__NO_MATH_ERRNO__ ? 20 : 100", "0", R"(variants: deep
compilers: [{name: shaky, cc: ./shaky-gcc}]
profile: none
build: {command: make, executable: p, timeout: 8s}
)");
  fs::permissions(Write("shaky-gcc", R"(#!/bin/sh
case "$*" in
  *first.c*-ftracer*) kill -SEGV $$ ;;
  *first.c*-fipa-pta* | *-fschedule-insns*) exec sleep 1000 ;;
  *-fno-plt*) exec gcc "$@" -UANSWER -DANSWER=41 ;;
esac
exec gcc "$@"
)"),
                  fs::perms::owner_all);
  const pb::Report report = Verdict();
  EXPECT_EQ(report.verdict().best(), "shaky_O2_noerrno");
  Strings outcomes;
  for (const std::string option : {"tracer", "pta", "sched", "direct"})
    outcomes.push_back(Outcome(report, "shaky_O2_" + option));
  EXPECT_THAT(outcomes, ElementsAre(HasSubstr("BUILD_FAILED"), HasSubstr("TIMED_OUT"),
                                    HasSubstr("did not end within 8"), HasSubstr("WRONG_OUTPUT")));
}

}  // namespace
}  // namespace qaas
