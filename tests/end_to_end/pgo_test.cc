#include <fmt/format.h>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::Contains;

class Pgo : public Project {
 protected:
  // With CMake, which gives sources and include folders by their full paths.
  void WriteProject(const std::string& rest) const {
    Write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(p C)
add_library(unused STATIC unused.c)
add_executable(p src/main.c)
target_include_directories(p PRIVATE include)
add_compile_options(-Werror)
)");
    Write("unused.c", "int unused(int x) { return x ? 1 : 2; }\n");
    Write("include/steps.h",
          R"(static __attribute__((noinline)) int often(int x) { return x % 7 ? x + 1 : x * 3; }
static __attribute__((noinline)) int rarely(int x) { return x % 5 ? x + 2 : x * 9; }
)");
    Write("src/main.c", R"(#include <stdio.h>
#include "steps.h"
int main(int argc, char** argv) {
  long sum = 0;
  for (int i = 0; i < 3000000; ++i) sum += argc > 1 ? rarely(i) : often(i);
  printf("answer = %ld\n", sum);
}
)");
    Write("qaas.yaml", R"(build: {command: "cmake -B b && cmake --build b", executable: b/p}
check: [{value: 'answer = (\S+)'}]
measure: {rounds: 1, margin: 50%}
profile: none
baseline: trained
)" + rest);
  }

  // Its name tells whether the compiler took the function to be hot.
  std::string SectionOf(const std::string& function) const {
    return Shell("objdump -t b/CMakeFiles/p.dir/src/main.c.o | grep -w " + function).out;
  }
};

class PgoOf : public Pgo, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Compilers, PgoOf, testing::Values("gcc", "clang"));

TEST_P(PgoOf, StaticFunctionsGetTheirCountsAndTheWinnerIsBuiltAgainExactly) {
  WriteProject(fmt::format("variants: [{{name: trained, compiler: {}, flags: -O2, pgo: true}}]\n",
                           GetParam()));
  EXPECT_THAT(Verdict().verdict().notes(), Contains(HasSubstr("the very input that was timed")));
  const Strings again = {"with", In("out/best/variant.yaml"),    "--", "sh",
                         "-c",   "cmake -B b && cmake --build b"};
  const Captured built = Qaas(again);
  ASSERT_TRUE(built.ok()) << built.out << built.err;
  EXPECT_THAT(SectionOf("often"), HasSubstr(".text.hot"));
  EXPECT_THAT(SectionOf("rarely"), HasSubstr(".text.unlikely"));
  EXPECT_TRUE(Shell("objcopy -O binary -j .text b/p ../1 && objcopy -O binary -j .text "
                    "../out/best/p ../2 && cmp ../1 ../2")
                  .ok());

  Write("include/steps.h",
        "static int often(int x) { while (x % 9) x = x % 2 ? x + 1 : x + 3; return x; }\n#define "
        "rarely often\n");
  RemoveTree(In("project/b"));
  EXPECT_FALSE(Qaas(again).ok());
}

TEST_F(Pgo, ATrainingCommandOfItsOwnDecidesWhatIsHot) {
  WriteProject(
      "run: {train: '{executable} other'}\nvariants: [{name: trained, flags: -O2 , pgo: true}]\n");
  EXPECT_THAT(Verdict().verdict().notes(), Not(Contains(HasSubstr("the very input"))));
  ASSERT_TRUE(
      Qaas({"with", In("out/best/variant.yaml"), "--", "sh", "-c", "cmake -B b && cmake --build b"})
          .ok());
  EXPECT_THAT(SectionOf("rarely"), HasSubstr(".text.hot"));
}

TEST_F(Pgo, ATrainingOrProfileThatFailsCostsThatVariantAlone) {
  CopyProgram("sleeper.c");
  Write("exit.h",
        "#include <stdio.h>\n#include <unistd.h>\n#define printf(...) (printf(__VA_ARGS__), "
        "fflush(0), _exit(0))\n");
  Write("qaas.yaml",
        R"(build: {command: "{cc} -O2 {define} sleeper.c -o sleeper", executable: sleeper}
check: [{value: 'answer = (\S+)'}]
measure: {rounds: 1, margin: 50%}
profile: none
baseline: plain
variants:
  - {name: plain, vars: {define: -DMS=5}}
  - {name: crashes, pgo: true, vars: {define: -DCRASH}}
  - {name: silent, pgo: true, vars: {define: -include exit.h}}
  - {name: renamed, pgo: true, vars: {define: -DSTAMP=$$}}
)");
  const pb::Report report = Verdict();
  EXPECT_THAT(Outcome(report, "crashes"), HasSubstr("BUILD_FAILED: its training run failed"));
  EXPECT_THAT(Outcome(report, "silent"),
              HasSubstr("BUILD_FAILED: its training run wrote no profile"));
  EXPECT_EQ(Outcome(report, "renamed"),
            "BUILD_FAILED: its profile was not applied to sleeper.c, whose flags are not those "
            "that it was trained with");
}

TEST_F(Pgo, OneFileThatLosesItsCountsFailsTheBuildAndHiddenWarningsDoNot) {
  Write("main.c", "int hot(void);\nint main(void) { int idle; return hot(); }\n");
  Write("hot.c", "int hot(void) { return 0; }\n");
  Write("qaas.yaml", R"(build:
  command: gcc -w -Werror=unused-variable -c main.c && gcc {stamp} -c hot.c && gcc *.o -o p
  executable: p
check: exit-code
measure: {rounds: 1, margin: 50%}
profile: none
baseline: steady
variants:
  - {name: steady, pgo: true, vars: {stamp: -DSTAMP=1}}
  - {name: stamped, pgo: true, vars: {stamp: -DSTAMP=$$}}
)");
  EXPECT_THAT(Outcome(Verdict(), "stamped"),
              HasSubstr("BUILD_FAILED: its profile was not applied to hot.c"));
}

TEST_F(Pgo, ThreadsThatCountAtOnceLoseNoCounts) {
  Write("p.c", R"(#include <stdio.h>
__attribute__((noinline)) int step(int x) { return x % 7 ? x + 1 : x * 3; }
int main(void) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 4321000; ++i) sum += step(i);
  printf("answer = %ld\n", sum);
}
)");
  Write("qaas.yaml", R"(build: {command: "gcc -O2 -fopenmp p.c -o p", executable: p}
run: {threads: 2}
check: [{value: 'answer = (\S+)'}]
measure: {rounds: 1}
profile: none
baseline: trained
variants: [{name: trained, compiler: gcc, pgo: true}]
)");
  Verdict();
  // The two arms of `step`.
  EXPECT_THAT(Shell("gcov-dump -l ../out/best/pgo/proc/qaas/*.gcda").out,
              HasSubstr("3703714 617286"));
}

TEST_F(Pgo, EachRankAddsItsCounts) {
  Write("p.c", R"(#include <mpi.h>
#include <stdio.h>
__attribute__((noinline)) int second(int x) { return x % 7 ? x + 1 : x * 3; }
int main(void) {
  int rank = 0;
  long sum = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 1000000; ++i) sum += rank == 1 ? second(i) : 0;
  if (rank == 1) printf("answer = %ld\n", sum);
  MPI_Finalize();
}
)");
  Write(
      "qaas.yaml",
      R"(build: {command: "mpicc.mpich -O2 -fopenmp -c p.c && mpicc.mpich -fopenmp p.o -o p", executable: p}
run: {ranks: 2}
check: [{value: 'answer = (\S+)'}]
measure: {rounds: 1}
profile: none
baseline: trained
variants: [{name: trained, compiler: gcc, pgo: true}]
)");
  Verdict();
  ASSERT_TRUE(Qaas({"with", In("out/best/variant.yaml"), "--", "sh", "-c",
                    "mpicc.mpich -O2 -fopenmp -c p.c"})
                  .ok());
  EXPECT_THAT(Shell("objdump -t p.o | grep -w second").out, HasSubstr(".text.hot"));
}

}  // namespace
}  // namespace qaas
