// The same source function must have the same name, file and line in every build.
#include <map>

#include "tests/unit/analyze/subject.h"

namespace qaas {
namespace {

using testing::Contains;
using testing::Each;
using testing::IsSupersetOf;

struct SubjectBuild {
  std::string compiler;
  std::string flags;
};

void PrintTo(const SubjectBuild& build, std::ostream* out) {
  *out << build.compiler << " " << build.flags;
}

// The newer LLVM compilers are tried where they are installed.
std::vector<SubjectBuild> Builds(std::vector<SubjectBuild> builds) {
  std::erase_if(builds, [](const SubjectBuild& build) {
    return build.compiler.ends_with("-19") && !IsInstalled(build.compiler);
  });
  return builds;
}

class CxxSources : public testing::TestWithParam<SubjectBuild> {
 protected:
  // As in a campaign: the source is relative, its headers absolute, and the link has no path map.
  void Build(const std::string& sources, const std::string& more_flags = "") {
    const std::string compiler = GetParam().compiler + " " + GetParam().flags;
    tree_.Run(compiler + " -std=c++17 -g -c " + more_flags + tree_.PathMap() + "-I" +
              tree_.root().string() + "/include " + sources + "; " + compiler +
              " *.o -o program -Wl,--unresolved-symbols=ignore-all");
  }

  void ExpectInnermost(const std::string& mark, const std::string& name, const std::string& file,
                       std::string_view head) {
    const fs::path program = tree_.Built("program");
    for (const Sighting& seen : Sightings(tree_.Analyze(program, OffsetsOfMark(program, mark)))) {
      EXPECT_EQ(seen.frames.at(0), name + " " + tree_.Where(file, head)) << mark;
      EXPECT_EQ(seen.position, tree_.Where(file, "MARK(" + mark + ")"));
    }
  }

  SubjectTree tree_;
};

TEST_P(CxxSources, AreTheSameInEveryBuild) {
  Build("../src/names.cxx ../src/other.cxx");
  const std::string header = "include/grid.h";
  const std::string names = "src/names.cxx";
  const std::string key = "(anonymous namespace)::Key::";
  ExpectInnermost("at", "ns::Grid::at", header, "Grid<T>::at(");
  ExpectInnermost("constructor", "ns::Grid::Grid", header, " Grid()");
  ExpectInnermost("destructor", "ns::Grid::~Grid", header, "~Grid()");
  ExpectInnermost("conversion", "ns::Grid::operator {conversion}", header, "operator T");
  ExpectInnermost("step", "ns::Solver::Step", "src/other.cxx", "::Step");
  ExpectInnermost("less", key + "operator<", names, "operator<");
  ExpectInnermost("local_conversion", key + "operator {conversion}", names, "operator unsigned");
  ExpectInnermost("apply", "(anonymous namespace)::Apply", names, "void Apply");
  ExpectInnermost("tagged", "ns::Tagged", names, "int Tagged");
  ExpectInnermost("plain", "Plain", names, "void Plain");
  ExpectInnermost("cloned", "ns::Cloned", names, "int Cloned");
  ExpectInnermost("local", "ns::Host::Local::Work", names, "void Work");
  ExpectInnermost("lambda", "ns::Host::{lambda}", names, "[count]");
  ExpectInnermost("cold", "Split", names, "void Split");

  const Sighting other = tree_.At("program", "other");
  EXPECT_EQ(other.unit.file(), "src/other.cxx");
  EXPECT_THAT(other.unit.producer(),
              HasSubstr(GetParam().compiler == "g++" ? GetParam().flags.substr(0, 3) : "clang"));

  // Each function's symbol alone gives the name that DWARF gives.
  const std::vector<Sighting> with = tree_.Everywhere("program");
  const std::vector<Sighting> without = tree_.Everywhere("program", false);
  ASSERT_EQ(with.size(), without.size());
  for (std::size_t i = 0; i < with.size(); ++i) {
    ASSERT_THAT(with[i].frames.back() + " ", testing::StartsWith(without[i].frames.at(0) + " "));
  }
}

TEST_P(CxxSources, HaveTheirOpenMpRegions) {
  Build("../src/regions.cxx ../src/regions_main.cxx", "-fopenmp");
  const std::string file = "src/regions.cxx";
  for (const char* mark : {"loop", "task", "nested", "adjacent"}) {
    ExpectInnermost(mark, "ns::Sweep", file, "void Sweep");
  }
  ExpectInnermost("between", "ns::Sweep::{lambda}", file, "auto between");
  ExpectInnermost("small", "Small", file, "void Small");
  ExpectInnermost("one_line", "OneLine", file, "void OneLine");
  ExpectInnermost("sum", "ns::Sum", file, "T Sum");
  ExpectInnermost("in_lambda", "Regions::{lambda}", file, "auto spawn");
  EXPECT_EQ(tree_.At("program", "loop").unit.file(), file);
  for (const Sighting& seen : tree_.Everywhere("program")) {
    if (seen.function.name().ends_with("@plt")) continue;
    ASSERT_THAT(seen.frames, Each(AllOf(Not(HasSubstr("omp")), Not(HasSubstr("OpenMP")))))
        << seen.function.name();
  }
}

INSTANTIATE_TEST_SUITE_P(Builds, CxxSources,
                         testing::ValuesIn(Builds({{"g++", "-O0"},
                                                   {"g++", "-O3 -gdwarf-4 -gz"},
                                                   {"g++", "-O3 -flto"},
                                                   {"clang++", "-O0 -gdwarf-4"},
                                                   {"clang++", "-O3 -gz"},
                                                   {"clang++", "-O3 -flto"},
                                                   {"clang++", "-O3 -flto=thin"},
                                                   {"clang++-19", "-O0"},
                                                   {"clang++-19", "-O3 -flto"}})));

class FortranSources : public testing::TestWithParam<SubjectBuild> {};

TEST_P(FortranSources, AreTheSameInEveryBuild) {
  const SubjectTree tree;
  const std::string compiler = GetParam().compiler + " " + GetParam().flags;
  tree.Run(compiler + " -g -fopenmp -c ../src/model.f90; " + compiler +
           " model.o -shared -o program");
  const auto source = [&](const std::string& name, std::string_view head) {
    return name + " " + (tree.root() / tree.Where("src/model.f90", head)).string();
  };
  const std::vector<Sighting> sightings = tree.Everywhere("program");
  std::set<std::string> sources;
  for (const Sighting& seen : sightings) {
    if (seen.function.has_unit()) sources.insert(seen.frames.begin(), seen.frames.end());
  }
  std::erase_if(sources, [](const std::string& name) { return name.starts_with("main "); });
  EXPECT_THAT(sources, ElementsAre(source("(main program)", "program weather"),
                                   source("physics::advance", "subroutine advance"),
                                   source("physics::advance::clamp", "subroutine clamp"),
                                   source("report", "subroutine report")));
  EXPECT_THAT(FunctionNames(sightings), IsSupersetOf({"physics::advance", "report"}));
  if (compiler == "gfortran -fPIC -O0") {
    EXPECT_THAT(FunctionNames(sightings), IsSupersetOf({"weather", "physics::advance._omp_fn.0"}));
  }
}

INSTANTIATE_TEST_SUITE_P(Builds, FortranSources,
                         testing::ValuesIn(Builds({{"gfortran", "-fPIC -O0"},
                                                   {"gfortran", "-fPIC -O3 -flto"},
                                                   {"flang-new-19", "-fPIC -O0"}})));

TEST(Sources, KeepClonesApartAsFunctions) {
  const SubjectTree tree;
  tree.Run(
      "g++ -O3 -g -I../include ../src/names.cxx ../src/other.cxx -o program "
      "-Wl,--unresolved-symbols=ignore-all");
  const Sighting cold = tree.At("program", "cold");
  const Sighting warm = tree.At("program", "warm");
  EXPECT_EQ(cold.function.name(), "Split(int) [clone .cold]");
  EXPECT_EQ(cold.function.symbol(), "_Z5Spliti.cold");
  EXPECT_EQ(warm.function.name(), "Split(int)");
  EXPECT_NE(cold.function.address(), warm.function.address());
  EXPECT_EQ(cold.frames, warm.frames);
  EXPECT_THAT(tree.At("program", "cloned").function.name(),
              HasSubstr("ns::Cloned(int const*, int) [clone .constprop.0"));
}

TEST(Sources, AreKnownForEachOfTwoEqualFunctions) {
  const SubjectTree tree;
  Put(tree.root() / "src/twins.c",
      "int first(int* a) { return a[0] * a[1] + a[2]; }\n"
      "int second(int* a) { return a[0] * a[1] + a[2]; }\n");
  tree.Run("gcc -O2 -g -shared ../src/twins.c -o library" + tree.PathMap());
  std::set<std::string> sources;
  for (const Sighting& seen : tree.Everywhere("library")) sources.insert(seen.frames.back());
  EXPECT_THAT(sources, IsSupersetOf({"first src/twins.c:1", "second src/twins.c:2"}));
}

TEST(Sources, HaveOnePathHoweverTheBuildSpellsIt) {
  const SubjectTree tree;
  const std::string root = tree.root();
  for (const std::string compiler : {"gcc", "gcc -flto", "clang"}) {
    for (const std::string& command :
         {compiler + " " + root + "/src/plain.c", "cd ..; " + compiler + " ./src/plain.c",
          "cd ../src; " + compiler + " plain.c"}) {
      tree.Run(command + tree.PathMap() + "-g -I" + root + "/include -o " + root +
               "/build/program");
      const Sighting seen = tree.At("program", "inlined");
      EXPECT_THAT(seen.frames, ElementsAre("inlined " + tree.Where("src/plain.c", "void inlined"),
                                           "hidden " + tree.Where("src/plain.c", "void hidden")))
          << command;
      EXPECT_EQ(seen.unit.file(), "src/plain.c") << command;
    }
  }
}

TEST(Sources, KeepTheirFolderWhereClangInlinedAWholeUnit) {
  const SubjectTree tree;
  Put(tree.root() / "src/sub/deep.h", "static void deep(volatile int* p) { *p = *p * 7; }\n");
  Put(tree.root() / "src/all.c", "#include <deep.h>\nvoid all(volatile int* p) { deep(p); }\n");
  Put(tree.root() / "src/top.c", "void all(volatile int*);\nint main(int n) { all(&n); }\n");
  tree.Run("cd ../src; clang -w -O2 -g -flto -Isub ../src/all.c top.c -o ../build/program" +
           tree.PathMap());
  std::set<std::string> frames;
  for (const Sighting& seen : tree.Everywhere("program"))
    frames.insert(seen.frames.begin(), seen.frames.end());
  EXPECT_THAT(frames, testing::Contains("deep src/sub/deep.h:1"));
}

TEST(Sources, OfTheSystemStayAbsoluteAndAgree) {
  const SubjectTree tree;
  Put(tree.Built("sum.cc"),
      "#include <bits/move.h>\nint main(int n, char**) { int m = 0; std::swap(n, m); }\n");
  std::map<std::string, std::string> swaps;
  for (const std::string compiler : {"g++", "/usr/bin/clang++"}) {
    tree.Run(compiler + tree.PathMap() + "-g sum.cc -o program");
    for (const Sighting& seen : tree.Everywhere("program")) {
      if (seen.frames[0].starts_with("std::swap ")) swaps[compiler] = seen.frames[0];
    }
  }
  EXPECT_THAT(swaps["g++"], HasSubstr("std::swap /usr/include/c++/"));
  EXPECT_EQ(swaps["g++"], swaps["/usr/bin/clang++"]);
}

TEST(Sources, ComeFromSplitDwarfWhileItsFilesAreThere) {
  for (const std::string compiler : {"gcc", "gcc -gdwarf-4", "clang"}) {
    const SubjectTree tree;
    const auto where = [&](std::string_view text) {
      return (tree.root() / tree.Where("src/plain.c", text)).string();
    };
    tree.Run(compiler + " -g -gsplit-dwarf -I../include -c ../src/plain.c; gcc plain.o -o program");
    EXPECT_THAT(tree.At("program", "inlined").frames,
                ElementsAre("inlined " + where("void inlined"), "hidden " + where("void hidden")))
        << compiler;

    tree.Run("rm plain.dwo; mkfifo plain.dwo");
    const Sighting seen = tree.At("program", "inlined");
    EXPECT_THAT(seen.frames, ElementsAre("hidden")) << compiler;
    EXPECT_EQ(seen.position, where("MARK(inlined)")) << compiler;
  }
}

TEST(Sources, AreNotThoseOfCodeThatTheLinkerDropped) {
  const SubjectTree tree;
  tree.Run("gcc -g -ffunction-sections -I../include ../src/plain.c -Wl,--gc-sections -o program");
  const std::vector<Sighting> sightings = tree.Everywhere("program");
  EXPECT_THAT(FunctionNames(sightings), Contains("_start"));
  for (const Sighting& seen : sightings) {
    ASSERT_THAT(seen.frames, Each(Not(HasSubstr("unused"))));
    if (seen.function.name() == "_start") {
      ASSERT_EQ(seen.position, "");
    }
  }
}

TEST(Sources, ComeFromSectionsCompressedInAnyWay) {
  const SubjectTree tree;
  tree.Run("gcc -g -I../include ../src/plain.c -o plain" + tree.PathMap());
  for (const std::string format : {"zlib", "zlib-gnu", "zstd"}) {
    tree.Run("objcopy --compress-debug-sections=" + format + " plain program");
    EXPECT_EQ(tree.At("program", "inlined").position, tree.Where("src/plain.c", "MARK(inlined)"))
        << format;
  }
}

TEST(Sources, TakeScopesFromTheSymbolWhereDwarfHasNone) {
  const SubjectTree tree;
  tree.Run("clang++ -O1 -gline-tables-only -I../include -shared -fPIC ../src/other.cxx -o library");
  EXPECT_THAT(tree.At("library", "step").frames.back(), HasSubstr("ns::Solver::Step"));
}

}  // namespace
}  // namespace qaas
