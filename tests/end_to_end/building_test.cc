// Ways to measure something other than the variant, each with a project that tries it.
#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::StartsWith;

// Prints how it was compiled.
constexpr std::string_view kWitness = R"(
const char* NAME(void) {
  return ""
#ifdef __clang__
    "clang "
#endif
#ifdef __OPTIMIZE__
    "optimised "
#endif
#ifdef __FAST_MATH__
    "fast "
#endif
#ifdef __AVX2__
    "avx2 "
#endif
#ifdef _OPENMP
    "openmp "
#endif
#ifdef MARK
    "marked "
#endif
  ;
}
)";

class Building : public Project {
 protected:
  Building() {
    Write("one.c", "#define NAME one\n" + std::string(kWitness));
    Write("two.c", "#define NAME two\n" + std::string(kWitness));
    Write("main.c",
          "#include <stdio.h>\nconst char *one(void), *two(void);\n"
          "int main(void) { printf(\"one[%s] two[%s] %s\\n\", one(), two(), __FILE__); }\n");
  }

  pb::Report Build(const std::string& command, const std::string& variants,
                   const std::string& more_build = "") const {
    Write("qaas.yaml",
          "build:\n  executable: prog\n  command: |\n    " + command + "\n" + more_build +
              "check: exit-code\nmeasure: {rounds: 1, margin: 40%}\nvariants: " + variants + "\n");
    return Verdict();
  }

  std::string Printed(const std::string& variant) const {
    return ReadFile(In("out/logs") / (variant + ".run.log"));
  }

  void WriteMakefile(const std::string& settings) const {
    Write("Makefile", settings + "\nprog: main.o one.o two.o\n\t$(CC) $(CFLAGS) -o $@ $^\n");
  }
};

TEST_F(Building, AVariantsFlagsReplaceTheProjectsButOpenMpAndDefinesStay) {
  WriteMakefile("CC = gcc\nCFLAGS = -O5 -ffast-math -fopenmp -DMARK -Werror");
  const pb::Report report = Build(
      "make", "[{name: plain, compiler: clang, flags: -O0 -lm}, {name: more, add_flags: -UMARK}]");
  EXPECT_THAT(Printed("orig"), HasSubstr("one[optimised fast openmp marked ]"));
  EXPECT_THAT(Printed("plain"), HasSubstr("one[clang openmp marked ]"));
  EXPECT_THAT(Printed("more"), HasSubstr("one[optimised fast openmp ]"));
  EXPECT_THAT(VariantOf(report, "plain").effective_flags(0).removed(),
              ElementsAre("-O5", "-ffast-math"));
  EXPECT_TRUE(VariantOf(report, "orig").relaxed_math());
  EXPECT_FALSE(VariantOf(report, "plain").relaxed_math());
}

TEST_F(Building, OfastStillFlushesDenormalsAfterNoFastMath) {
  WriteMakefile("CC = gcc\nCFLAGS = -O2");
  const pb::Report report = Build("make", "[{name: flushing, flags: -Ofast -fno-fast-math}]");
  EXPECT_TRUE(VariantOf(report, "flushing").relaxed_math());
}

#ifdef __x86_64__
TEST_F(Building, OneFilesTargetFlagStaysAndTheWholeProjectsGoes) {
  WriteMakefile("CFLAGS = -O2\ntwo.o: CFLAGS += -mavx2");
  Build("make", "[{name: base, flags: -O1 -march=x86-64}]");
  EXPECT_THAT(Printed("base"), HasSubstr("one[optimised ] two[optimised avx2 ]"));

  WriteMakefile("CFLAGS = -O2 -mavx2");
  Build("make", "[{name: base, flags: -O1 -march=x86-64}]\nbaseline: base");
  EXPECT_THAT(Printed("base"), HasSubstr("one[optimised ] two[optimised ]"));
}
#endif

TEST_F(Building, FileRulesAndKeptFlagsApplyEvenWithinOneCommandAndAResponseFile) {
  Write("flags.rsp", "-O2 '-DTEXT=\"a b\"' main.c");
  const pb::Report report = Build("{cc} @flags.rsp one.c two.c -o prog", R"(
  - {name: mixed, compiler: gcc, flags: -O0 -flto, files: {one.c: {compiler: clang, add_flags: -DMARK}}}
  - {name: typo, flags: -O1, files: {three.c: {flags: -O3}}})",
                                  "  keep_flags: [two.c]\n");
  EXPECT_THAT(Printed("mixed"), HasSubstr("one[clang marked ] two[optimised ]"));
  EXPECT_THAT(Outcome(report, "typo"), AllOf(StartsWith("BUILD_FAILED"), HasSubstr("three.c")));
}

TEST_F(Building, CMakesProbesKeepTheirFlagsAndItsLibrariesTravelWithTheProgram) {
  Write("CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.16)
project(p C)
include(CheckCCompilerFlag)
check_c_compiler_flag(-march=nonsense NONSENSE)
check_c_compiler_flag(-Wall WALL)
if(NONSENSE OR NOT WALL)
  message(FATAL_ERROR "the probes were rewritten")
endif()
add_subdirectory("sub dir")
add_library(FindTwo STATIC two.c)
add_executable(prog main.c)
target_link_libraries(prog one FindTwo)
)");
  Write("sub dir/CMakeLists.txt", "add_library(one SHARED ../one.c)\n");
  const pb::Report report = Build("cmake -B b -DCMAKE_BUILD_TYPE=Release && cmake --build b",
                                  "[{name: twin, compiler: gcc}, {name: lto, compiler: clang, "
                                  "flags: -O2 -flto -march=native -DMARK}]");
  EXPECT_EQ(VariantOf(report, "twin").same_as(), "orig");
  EXPECT_THAT(Printed("lto"), testing::ContainsRegex("one.clang .*marked . two.clang .*marked"));
  EXPECT_THAT(Printed("lto"), Not(HasSubstr("qaas-work")));
  EXPECT_THAT(Shell("cd / && " + In("out/best/prog").string()).out, HasSubstr("one["));
}

TEST_F(Building, MesonProjectsBuild) {
  Write("meson.build",
        "project('p', 'c')\nexecutable('prog', 'main.c', link_with: static_library('l', 'one.c', "
        "'two.c'))\n");
  const pb::Report report =
      Build("meson setup b && ninja -C b", "[{name: lto, compiler: clang, flags: -O2 -flto}]");
  EXPECT_THAT(Printed("lto"), HasSubstr("two[clang optimised ]"));
  EXPECT_THAT(report.verdict().summary(), HasSubstr("optimis"));
}

TEST_F(Building, TheRebuiltLibraryIsLoadedInPlaceOfAnInstalledCopy) {
  ASSERT_TRUE(Shell("gcc -shared -fPIC -Wl,-soname,libone.so.1 one.c -o ../user/libone.so.1").ok());
  environment_["LD_LIBRARY_PATH"] = In("user");
  Build(
      "{cc} -shared -fPIC -Wl,-soname,libone.so.1 one.c -o libone.so && {cc} main.c two.c -L. "
      "-lone -o prog",
      "[{name: marked, add_flags: -DMARK}]");
  EXPECT_THAT(Printed("marked"), HasSubstr("one[marked ]"));
  environment_.erase("LD_LIBRARY_PATH");
  EXPECT_THAT(Shell("../out/best/prog.sh").out, HasSubstr("one["));
}

TEST_F(Building, ObjectsLeftInTheSourceAreMadeAgain) {
  WriteMakefile("CFLAGS = -O2");
  ASSERT_TRUE(Shell("make").ok());
  Build("make", "[{name: marked, add_flags: -DMARK}]");
  EXPECT_THAT(Printed("marked"), HasSubstr("one[optimised marked ] two[optimised marked ]"));
}

TEST_F(Building, CodeThatBypassesTheShimFailsTheVariant) {
  const std::string variants = "[{name: other, compiler: clang}]";
  EXPECT_THAT(Outcome(Build("/usr/bin/gcc *.c -o prog", variants), "other"),
              AllOf(StartsWith("BUILD_FAILED"), HasSubstr("full path")));
  EXPECT_THAT(
      Outcome(
          Build(
              "/usr/bin/gcc -c one.c && ar rc libone.a one.o && cc main.c two.c -L. -lone -o prog",
              variants),
          "other"),
      AllOf(StartsWith("BUILD_FAILED"), HasSubstr("libone.a")));
}

TEST_F(Building, ARenamedObjectThatBypassesTheShimFailsTheVariant) {
  const pb::Report report =
      Build("/usr/bin/gcc -c one.c -o prog-one.o && cc main.c two.c prog-one.o -o prog",
            "[{name: other, compiler: clang}]");
  EXPECT_THAT(Outcome(report, "other"), AllOf(StartsWith("BUILD_FAILED"), HasSubstr("prog-one.o")));
}

TEST_F(Building, AStaleLibraryFailsTheVariantButAVendorsDoesNot) {
  Write("Makefile",
        "prog: main.c two.c libhot.so\n\t$(CC) main.c two.c -L. -lhot -o $@\nlibhot.so:\n\t$(CC) "
        "-shared -fPIC one.c -o $@\n");
  ASSERT_TRUE(Shell("make libhot.so").ok());
  const std::string variants = "[{name: other, compiler: clang}]";
  EXPECT_THAT(Outcome(Build("make", variants), "other"),
              AllOf(StartsWith("BUILD_FAILED"), HasSubstr("libhot.so")));

  fs::remove(In("project/one.c"));
  EXPECT_EQ(Outcome(Build("make", variants), "other"), "OK");
}

TEST_F(Building, NoObjectIsWrittenInTheUsersFolder) {
  const std::string object = In("project/one.o");
  const std::string failure = MessageOf<std::runtime_error>([&] {
    Build("cc -c one.c -o " + object + " && cc main.c two.c " + object + " -o prog", "quick");
  });
  EXPECT_THAT(failure, HasSubstr("outside the build's copy"));
  EXPECT_FALSE(fs::exists(object));
}

TEST_F(Building, ACompilerThatTheEnvironmentGivesByPathTakesAVariantsFlags) {
  environment_["CC"] = Put(In("site/gcc"), "#!/bin/sh\nexec /usr/bin/gcc -DMARK \"$@\"\n");
  WriteMakefile("");
  Build("make", "[{name: tuned, flags: -O2}]");
  EXPECT_THAT(Printed("orig"), HasSubstr("one[marked ]"));
  EXPECT_THAT(Printed("tuned"), HasSubstr("one[optimised marked ]"));
}

TEST_F(Building, TheCacheSeesANewHeaderThatHidesAnOldOne) {
  Write("usual/tune.h", "");
  Write("local/README", "");
  WriteMakefile("CFLAGS = -Ilocal -Iusual");
  Write("one.c", "#include <tune.h>\n" + ReadFile(In("project/one.c")));
  Build("make", "[{name: cached, compiler: gcc, flags: -O2}]");
  Write("local/tune.h", "#define MARK\n");
  Build("make", "[{name: cached, compiler: gcc, flags: -O2}]");
  EXPECT_THAT(Printed("cached"), HasSubstr("one[optimised marked ]"));
}

TEST_F(Building, AVarThatOnlyReachesADataFileKeepsVariantsApart) {
  const pb::Report report = Build("echo {size} > prog.cfg; cc *.c -o prog",
                                  "[{matrix: {vars: {size: [1, 2]}}}]\nbaseline: size=1");
  EXPECT_EQ(Outcome(report, "size=2"), "OK");
}

TEST_F(Building, AGeneratorThatIsRemovedKeepsVariantsApart) {
  const pb::Report report = Build(
      "cc main.c one.c two.c -o gen && ./gen > table && rm gen && echo 'int main() {}' > p.c && cc "
      "p.c -o prog",
      "[{name: other, files: {one.c: {add_flags: -DMARK}}}]");
  EXPECT_EQ(Outcome(report, "other"), "OK");
}

TEST_F(Building, LibtoolsWrapperIsFollowedAndAFilesCompilerIsNotTheVariants) {
  const pb::Report report = Build("mkdir .libs && gcc *.c -o .libs/prog && echo 'exit 1' > prog",
                                  "[{name: mixed, files: {'*[eo].c': {compiler: clang}}}]");
  EXPECT_THAT(Printed("mixed"), HasSubstr("one[clang ] two[clang ]"));
  EXPECT_EQ(VariantOf(report, "mixed").compiler(), "gcc");
}

TEST_F(Building, ABuildThatHidesAFailedLinkFails) {
  EXPECT_THAT(
      Outcome(Build("cc *.c -o prog; true", "[{name: bad, add_flags: -Dprintf=missing}]"), "bad"),
      AllOf(StartsWith("BUILD_FAILED"), HasSubstr("without making prog")));
}

TEST_F(Building, AProjectsOwnCcacheCannotMixUpVariants) {
  WriteMakefile("CC = ccache gcc\nCFLAGS = -O2");
  const std::string variants =
      "[{name: plain, compiler: gcc, flags: -O0}, {name: marked, compiler: gcc, flags: -O3 "
      "-DMARK}]";
  for (const unsigned cached : {0, 3}) {
    EXPECT_EQ(VariantOf(Build("make", variants), "plain").cached_compiles(), cached);
    EXPECT_THAT(Printed("plain"), HasSubstr("one[]"));
    EXPECT_THAT(Printed("marked"), HasSubstr("one[optimised marked ]"));
  }
}

TEST_F(Building, AVariantThatLosesOpenMpIsNotRanked) {
  WriteMakefile("CFLAGS = -O2 $(if $(findstring gcc,$(CC)),-fopenmp)");
  const pb::Report report = Build("make CC={cc}",
                                  "[{name: serial, compiler: clang}, {name: lame, compiler: clang, "
                                  "add_flags: -fopenmp=libgomp}]");
  EXPECT_THAT(Printed("orig"), HasSubstr("openmp"));
  EXPECT_THAT(Outcome(report, "serial"),
              AllOf(StartsWith("BUILD_FAILED"), HasSubstr("without OpenMP")));
  EXPECT_THAT(Outcome(report, "lame"), AllOf(StartsWith("SKIPPED"), HasSubstr("one thread")));
}

TEST_F(Building, TheNewestCompilerThatCanBuildTheProjectIsChosen) {
  Put(In("bin/gcc-99"),
      "#!/bin/sh\n[ $1 != --version ] || exec printf 'gcc (x) 99.0.0\\nFree Software "
      "Foundation\\n'\n"
      "echo 'error: not today'; exit 1\n");
  PrependPath(environment_, "PATH", In("bin"));
  const pb::Report report = Build("cc -O2 *.c -o prog", "quick");
  EXPECT_EQ(VariantOf(report, "gcc_default").same_as(), "orig");
  EXPECT_THAT(ReadFile(In("out/logs/gcc_default.build.log")), HasSubstr("not today"));
}

TEST_F(Building, VarsAndInputsReachTheBuildAndAHangingOneIsStopped) {
  Put(In("extra.h"), "#define MARK\n");
  Write("qaas.yaml", R"(
build: {command: "{before}; cc {option} *.c -o prog", executable: prog, inputs: [../extra.h], timeout: 5s}
check: exit-code
measure: {rounds: 1, margin: 40%}
baseline: plain
variants:
  - {name: plain, vars: {before: "true", option: ""}}
  - {name: marked, vars: {before: "true", option: -include extra.h}}
  - {name: stuck, vars: {before: sleep 900, option: ""}}
)");
  EXPECT_THAT(Outcome(Verdict(), "stuck"), StartsWith("TIMED_OUT"));
  EXPECT_THAT(Printed("marked"), HasSubstr("one[marked ]"));
}

TEST_F(Building, FortranUnderNinjaTakesItsOwnFlagsAndFileRules) {
  Write("src/how.F90", R"(program how
  integer, allocatable :: values(:)
  allocate(values(command_argument_count()))
#ifdef __OPTIMIZE__
  print *, 'optimised', size(values)
#endif
#ifdef __FAST_MATH__
  print *, 'fast'
#endif
end program
)");
  Write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(p C Fortran)\nadd_executable(prog "
        "src/how.F90 one.c)\n");
  const pb::Report report = Build("cmake -B b -G Ninja && ninja -C b", R"(
  - {name: twin, compiler: gcc}
  - {name: own, compiler: gcc, fortran_flags: -O1, c_flags: -O2 -ffast-math}
  - {name: rule, flags: -O1, files: {src/how.F90: {flags: -O0 -ffast-math}}})");
  EXPECT_EQ(VariantOf(report, "twin").same_as(), "orig");
  EXPECT_THAT(Printed("own"), AllOf(HasSubstr("optimised"), Not(HasSubstr("fast"))));
  EXPECT_THAT(Printed("rule"), AllOf(HasSubstr("fast"), Not(HasSubstr("optimised"))));
}

}  // namespace
}  // namespace qaas
