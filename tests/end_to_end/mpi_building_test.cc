// MPI programs, built through the wrappers of each family.
#include <algorithm>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::StartsWith;

// Prints how it was compiled, and the MPI of its header and of its library.
constexpr std::string_view kWitness = R"(#include <mpi.h>
#include <stdio.h>
void witness(void) {
  char library[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(library, &length);
  printf("["
#ifdef __clang__
    "clang "
#endif
#ifdef __OPTIMIZE__
    "optimised "
#endif
#ifdef __FAST_MATH__
    "fast "
#endif
#ifdef OPEN_MPI
    "] header Open, "
#else
    "] header MPIC, "
#endif
    "library %.4s, %s\n", library, __FILE__);
}
)";

constexpr std::string_view kFortran = R"(program how
  use mpi
  integer :: error
  call MPI_Init(error)
#ifdef __FAST_MATH__
  print *, 'fast'
#else
  print *, 'strict'
#endif
  call MPI_Finalize(error)
end program
)";

const std::string kVariants =
    "[{name: twin, compiler: gcc}, {name: llvm, compiler: clang, flags: -O0}, "
    "{name: own, flags: -O1 -ffast-math}]";

struct Mpi {
  // Of its commands, as Debian names them.
  std::string suffix;
  std::string printed;
  pb::MpiLibrary::Family family;
  std::string library;
};
const Mpi kOpenMpi = {"openmpi", "Open", pb::MpiLibrary::OPEN_MPI, "libmpi.so"};
const Mpi kMpich = {"mpich", "MPIC", pb::MpiLibrary::MPICH, "libmpich.so"};

void PrintTo(const Mpi& mpi, std::ostream* out) { *out << mpi.suffix; }

class MpiProject : public Project {
 protected:
  MpiProject() {
    Write("witness.c", kWitness);
    Write("main.c",
          "void witness(void);\nint MPI_Init(int*, char***), MPI_Finalize(void);\n"
          "int main(void) { MPI_Init(0, 0); witness(); return MPI_Finalize(); }\n");
    Write("Makefile",
          "CFLAGS = -O2\nprog: main.o witness.o\n\t$(CC) $(CFLAGS) -o $@ $^ $(LDLIBS)\n");
  }

  pb::Report Build(const std::string& command, const std::string& variants,
                   const std::string& more_build = "") const {
    Write("qaas.yaml",
          "build:\n  executable: prog\n  command: |\n    " + command + "\n" + more_build +
              "check: exit-code\nmeasure: {rounds: 1, margin: 90%}\nprofile: none\nvariants: " +
              variants + "\n");
    return Verdict();
  }

  std::string Printed(const std::string& variant) const {
    return ReadFile(In("out/logs") / (variant + ".run.log"));
  }

  static void ExpectLibrary(const pb::Report& report, const Mpi& mpi) {
    const pb::MpiLibrary& library = report.best_build().bundle().mpi();
    EXPECT_EQ(library.family(), mpi.family);
    EXPECT_THAT(fs::path(library.path()).filename().string(), StartsWith(mpi.library));
    EXPECT_TRUE(fs::is_regular_file(library.path()));
  }

  // For a build with kVariants, of a project whose own flag is -O2.
  void ExpectEachVariantsBuild(const pb::Report& report, const Mpi& mpi) const {
    const std::string rest = "] header " + mpi.printed + ", library " + mpi.printed;
    EXPECT_THAT(Printed("orig"), HasSubstr("[optimised " + rest));
    EXPECT_THAT(Printed("llvm"), HasSubstr("[clang " + rest));
    EXPECT_THAT(Printed("own"), HasSubstr("[optimised fast " + rest));
    EXPECT_EQ(VariantOf(report, "twin").same_as(), "orig");
    const pb::VariantReport orig = VariantOf(report, "orig");
    ASSERT_GT(orig.effective_flags_size(), 0);
    EXPECT_THAT(orig.effective_flags(0).compiler(), StartsWith("gcc "));
    EXPECT_THAT(orig.effective_flags(0).flags(), testing::Contains("-O2"));
    ExpectLibrary(report, mpi);
  }
};

class MpiBuilding : public MpiProject, public testing::WithParamInterface<Mpi> {
 protected:
  // Makes it the MPI that plain names lead to, as a module would.
  MpiBuilding() {
    fs::create_directories(In("mpi/bin"));
    for (const std::string name : {"mpicc", "mpicxx", "mpif90", "mpifort", "mpiexec", "mpirun"}) {
      Put(In("mpi/bin") / name, "#!/bin/sh\nexec " + Own(name) + " \"$@\"\n");
    }
    PrependPath(environment_, "PATH", In("mpi/bin"));
  }

  std::string Own(const std::string& command) const {
    return FindProgram(command + "." + GetParam().suffix, environment_).value();
  }
};

INSTANTIATE_TEST_SUITE_P(Families, MpiBuilding, testing::Values(kOpenMpi, kMpich),
                         testing::PrintToStringParamName());

TEST_P(MpiBuilding, AWrapperThatTheBuildNamesCallsEachVariantsCompiler) {
  ExpectEachVariantsBuild(Build("make CC=mpicc." + GetParam().suffix, kVariants), GetParam());
}

TEST_P(MpiBuilding, AWrapperInTheEnvironmentStaysThere) {
  environment_["CC"] = Own("mpicc");
  ExpectEachVariantsBuild(Build("make main.o && make CC={cc}", kVariants), GetParam());
}

TEST_P(MpiBuilding, AWrapperThatCallsItsCompilerByPathIsFollowed) {
  const std::string variable = GetParam().suffix == "mpich" ? "MPICH_CC" : "OMPI_CC";
  Put(In("mpi/bin/mpicc"), "#!/bin/sh\nexport " + variable + "=\"${" + variable + ":-" +
                               FindProgram("gcc", environment_)->string() + " -DSITE}\"\nexec " +
                               Own("mpicc") + " \"$@\"\n");
  const pb::Report report = Build("make CC=mpicc", kVariants);
  ExpectEachVariantsBuild(report, GetParam());
  EXPECT_THAT(VariantOf(report, "own").effective_flags(0).flags(), testing::Contains("-DSITE"));
}

TEST_P(MpiBuilding, CMakeFindsItForALibraryOfTheProjects) {
  Write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(p C)
find_package(MPI REQUIRED)
add_compile_options(-O2)
add_library(inner SHARED witness.c main.c)
target_compile_definitions(inner PRIVATE main=inner)
target_link_libraries(inner PRIVATE MPI::MPI_C)
add_executable(prog outer.c)
target_link_libraries(prog inner)
)");
  Write("outer.c", "int inner(void);\nint main(void) { return inner(); }\n");
  const pb::Report report = Build("cmake -B b && cmake --build b", kVariants);
  ExpectEachVariantsBuild(report, GetParam());
  EXPECT_THAT(report.best_build().bundle().own_libraries(), ElementsAre("tree/b/libinner.so"));
}

TEST_P(MpiBuilding, MesonFindsIt) {
  // Debian 12's Meson finds no MPICH as 'mpi'.
  const std::string name = GetParam().suffix == "mpich" ? "mpich" : "mpi";
  Write("meson.build",
        "project('p', 'c', default_options: ['optimization=2'])\n"
        "executable('prog', 'main.c', 'witness.c', dependencies: dependency('" +
            name + "'))\n");
  ExpectEachVariantsBuild(Build("meson setup b && meson compile -C b", kVariants), GetParam());
}

TEST_P(MpiBuilding, FortranAndCxxTakeTheirFlagsAndAForeignModuleIsExplained) {
  Write("how.F90", kFortran);
  Write("unused.cc", "#include <mpi.h>\nint Seven() { return 7; }\n");
  // As a later release does, it cannot read the modules.
  Put(In("later/mpi.mod"), "not its format\n");
  Put(In("later/gfortran"), "#!/bin/sh\nexec gfortran -I" + In("later").string() + " \"$@\"\n");
  const pb::Report report = Build(
      "mpicxx -DOMPI_SKIP_MPICXX -c unused.cc && mpifort -O2 -c how.F90 && "
      "mpif90 how.o unused.o -o prog",
      "[{name: fast, compiler: gcc, flags: -O1 -ffast-math}, {name: foreign, compiler: "
      "later}]\ncompilers: [{name: later, cc: gcc, fc: " +
          In("later/gfortran").string() + "}]");
  EXPECT_THAT(Printed("orig"), HasSubstr("strict"));
  EXPECT_THAT(Printed("fast"), HasSubstr("fast"));
  const pb::VariantReport fast = VariantOf(report, "fast");
  ASSERT_EQ(fast.effective_flags_size(), 3);
  for (const pb::FlagGroup& group : fast.effective_flags())
    EXPECT_THAT(group.flags(), AllOf(testing::Contains("-O1"), Not(testing::Contains("-O2"))));
  EXPECT_THAT(Outcome(report, "foreign"),
              AllOf(StartsWith("BUILD_FAILED"), HasSubstr("cannot read MPI's module files")));
  ExpectLibrary(report, GetParam());
}

TEST_P(MpiBuilding, TheWinnerIsRebuiltWithItsVariantFile) {
  const pb::Report report =
      Build("{cc} main.c witness.c -o prog",
            "[{name: llvm, compiler: clang, flags: -O1}]\nbaseline: llvm", "  env: {CC: mpicc}\n");
  const std::string expected = "[clang optimised ] header " + GetParam().printed;
  EXPECT_THAT(Shell(In("out/best/prog")).out, HasSubstr(expected));
  const Captured rebuilt = Qaas(
      {"with", In("out/best/variant.yaml"), "--", "sh", "-c", report.best_build().build_command()});
  ASSERT_TRUE(rebuilt.ok()) << rebuilt.err;
  EXPECT_THAT(Shell("./prog").out, HasSubstr(expected));
}

TEST_P(MpiBuilding, RemarksComeThroughAWrapper) {
  Write("witness.c", R"(#include <stdio.h>
void witness(void) {
  unsigned x = getchar();
  for (long i = 0, n = 200000000L + x % 2; i < n; ++i)
    x = x * 1664525u + (x >> 3);
  printf("%u\n", x);
}
)");
  environment_["CC"] = Own("mpicc");
  Write("qaas.yaml",
        "build: {executable: prog}\ncheck: exit-code\nmeasure: {rounds: 1, margin: 90%}\n"
        "profile: all\nvariants: [{name: llvm, compiler: clang, flags: -O2}]\n");
  const pb::Report report = Verdict();
  ASSERT_EQ(report.profiles_size(), 2);
  for (const pb::Profile& profile : report.profiles()) {
    EXPECT_TRUE(std::ranges::any_of(profile.loops(), [](const pb::Loop& loop) {
      return loop.remarks_size() > 0 && loop.remarks(0).file() == "witness.c";
    })) << profile.loop_summary().DebugString();
  }
}

using MpiLibraries = MpiProject;

TEST_F(MpiLibraries, TheCacheKeepsFamiliesApart) {
  const std::string variants = "[{name: cached, compiler: gcc, flags: -O1}]\nbaseline: cached";
  Build("make CC=mpicc.openmpi", variants);
  Build("make CC=mpicc.mpich", variants);
  EXPECT_THAT(Printed("cached"), HasSubstr("header MPIC, library MPIC"));
  EXPECT_EQ(VariantOf(Build("make CC=mpicc.openmpi", variants), "cached").cached_compiles(), 2);
  EXPECT_THAT(Printed("cached"), HasSubstr("header Open, library Open"));
}

TEST_F(MpiLibraries, AWrapperMayBeAVariantsCompilerAndKeepsItsSetup) {
  Write("llvm.sh", "export OMPI_CC=clang\n");
  const pb::Report report =
      Build("make",
            "[{name: a, compiler: mpicc.mpich}, {name: b, compiler: open}]\nbaseline: a\n"
            "compilers: [{name: open, cc: mpicc.openmpi, setup: llvm.sh}]");
  EXPECT_THAT(Printed("a"), HasSubstr("[optimised ] header MPIC, library MPIC"));
  EXPECT_THAT(Printed("b"), HasSubstr("[clang optimised ] header Open, library Open"));
  EXPECT_THAT(VariantOf(report, "b").effective_flags(0).compiler(), StartsWith("clang "));
}

TEST_F(MpiLibraries, OneUnderAPrefixStaysThere) {
  // The second library's name is like that of Clang's OpenMP runtime, which bundles do hold.
  Put(In("opt/mpi.c"), "int extra(void);\nint PMPI_Init(void) { return extra(); }\n");
  Put(In("opt/extra.c"), "int extra(void) { return 0; }\n");
  ASSERT_TRUE(Shell("cd ../opt && cc -shared -fPIC extra.c -o libompi_extra.so && cc -shared -fPIC "
                    "mpi.c -o libsite.so -L. -lompi_extra -Wl,-rpath,$PWD")
                  .ok());
  Write("main.c", R"(#include <stdlib.h>
int PMPI_Init(void);
int main(void) { return PMPI_Init() || system("grep -o '/.*libompi_extra.so' /proc/$PPID/maps"); }
)");
  const pb::Report report = Build(
      "cc main.c -o prog -L" + In("opt").string() + " -lsite -Wl,-rpath," + In("opt").string(),
      "[{name: twin, compiler: gcc}]");
  EXPECT_THAT(Printed("orig"), HasSubstr(In("opt/libompi_extra.so").string()));
  EXPECT_EQ(report.best_build().bundle().mpi().path(), In("opt/libsite.so"));
  EXPECT_EQ(report.best_build().bundle().mpi().family(), pb::MpiLibrary::OTHER);
}

TEST_F(MpiLibraries, OneThatIsLinkedInHasNoPath) {
  for (const std::string strip : {"", " -s"}) {
    const pb::Report report = Build(
        "mpicc.mpich -c main.c witness.c && cc main.o witness.o -o prog -l:libmpich.a "
        "-l:libhwloc.so.15 -l:libucp.so.0 -l:libucs.so.0 -lm" +
            strip,
        "[{name: only}]\nbaseline: only");
    EXPECT_EQ(report.best_build().bundle().mpi().family(), pb::MpiLibrary::MPICH) << strip;
    EXPECT_EQ(report.best_build().bundle().mpi().path(), "");
  }
}

TEST_F(MpiLibraries, StubsAreNoneAndAMixOrAMissingWrapperIsExplained) {
  Write("witness.c",
        "#ifdef REAL\n#include <mpi.h>\n#endif\nvoid witness(void) {}\n"
        "int MPI_Init() { return 0; }\nint MPI_Finalize() { return 0; }\n");
  const pb::Report report =
      Build("make",
            "[{name: bare, add_flags: -DREAL}, "
            "{name: mixed, link_flags: '-Wl,--no-as-needed -lmpich -l:libmpi.so.40'}]");
  EXPECT_FALSE(report.best_build().bundle().has_mpi());
  EXPECT_THAT(Outcome(report, "bare"), HasSubstr("Let the build call the wrappers"));
  EXPECT_THAT(Outcome(report, "mixed"), HasSubstr("mixes two MPIs"));
}

TEST_F(MpiLibraries, DoctorListsLaunchersAndWrappers) {
  EXPECT_THAT(Qaas({"doctor"}).out,
              AllOf(testing::ContainsRegex("mpirun.openmpi +Open MPI [0-9]"),
                    testing::ContainsRegex("mpiexec.mpich +MPICH [0-9]"),
                    testing::ContainsRegex("mpif90.mpich +gfortran, with /[^ ]*mpich")));
}

}  // namespace
}  // namespace qaas
