#include "toolchain/shim/rewrite.h"

#include <rapidcheck.h>

#include "common/shell.h"
#include "tests/support/shipped_families.h"
#include "tests/support/testing.h"
#include "toolchain/families.h"

namespace qaas {
namespace {

class Rewriting : public testing::Test {
 protected:
  Rewriting() {
    config_.compilers = {{"cc", {Language::kC, {"real-cc"}}},
                         {"f95", {Language::kFortran, {"real-f95"}}}};
    config_.variant = {.compilers = {{Compiler{"C"}, Compiler{"CXX"}, Compiler{"F"}}},
                       .replacing = {{Strings{"-O1"}, Strings{"-O1"}, Strings{"-O1"}}}};
  }

  Strings Lines(const std::string& line, const fs::path& folder = "/src") const {
    const Strings words = ShellSplit(line);
    // Through its file, as the shim gets it.
    const ShimConfig config = DecodeShimConfig(Encode(config_));
    Strings lines;
    for (const Step& step :
         Rewrite(config, {words[0], {words.begin() + 1, words.end()}, folder, "/spare/"})) {
      lines.push_back(step.compiler.path + " " + ShellJoin(step.words));
      for (const std::string& flag : step.remark_flags) lines.back() += " +" + flag;
    }
    return lines;
  }

  ShimConfig config_{.root = "/src", .rules = ShippedFamilies().rules()};
};

TEST_F(Rewriting, OnlyWantedUnitsAndLinksWithLtoAreAskedForRemarks) {
  config_.variant.replacing = {};
  config_.variant.compilers[Language::kC].remarks = {{"-ask"}, {"-serial"}};
  EXPECT_THAT(Lines("cc -flto -fopt-info a.o"), ElementsAre("C -flto -fopt-info a.o"));
  config_.remark_units = {"a.c"};
  EXPECT_THAT(Lines("cc -flto -fopt-info a.o"), ElementsAre("C -flto a.o +-ask +-serial"));
  EXPECT_THAT(Lines("cc -flto -fno-lto a.o"), ElementsAre("C -flto -fno-lto a.o"));
  EXPECT_THAT(Lines("cc -c ../a.c", "/src/out"), ElementsAre("C -c ../a.c +-ask"));
  EXPECT_THAT(Lines("cc -E a.c"), ElementsAre("C -E a.c"));
  EXPECT_THAT(Lines("cc b.c c.c"), ElementsAre("C b.c c.c"));
  EXPECT_THAT(Lines("cc a.c b.c"),
              ElementsAre("C a.c -c -o /spare/0.o +-ask", "C b.c -c -o /spare/1.o",
                          "C /spare/0.o /spare/1.o"));
}

TEST_F(Rewriting, AProfilesNameIsTheSameWhereverTheSourceLies) {
  config_.variant.compilers[Language::kC].family = "gcc";
  config_.pgo["gcc"].compile = {"-unit={unit}"};
  const auto unit_under = [&](const std::string& root, const std::string& more) {
    config_.root = root;
    const std::string line = "cc -DDATA=" + root + "/data -DOWN=lib/src/x -c lib/src/a.c" + more;
    return ShellSplit(Lines(line, root).at(0)).back();
  };
  EXPECT_EQ(unit_under("/src", ""), unit_under("/home/me/project", ""));
  EXPECT_NE(unit_under("/src", ""), unit_under("/src", " -fPIC"));
}

TEST_F(Rewriting, OurDebugFlagLeavesACompilersDefaultLevelAsItWas) {
  config_.variant = {
      .compilers = {{Compiler{.path = "icx", .debug_flag = "-g", .default_level = "-O2"}}}};
  EXPECT_THAT(Lines("cc -c a.c"), ElementsAre("icx -g -O2 -c a.c"));
  EXPECT_THAT(Lines("cc -O1 -c a.c"), ElementsAre("icx -g -O1 -c a.c"));
  EXPECT_THAT(Lines("cc -g -c a.c"), ElementsAre("icx -g -g -c a.c"));
}

TEST_F(Rewriting, ALinkGetsNoFlagThatItWouldCallUnused) {
  config_.variant.added = {"-mllvm", "-x"};
  EXPECT_THAT(Lines("cc a.c"), ElementsAre("C a.c -O1 -mllvm -x"));
  EXPECT_THAT(Lines("cc a.o"), ElementsAre("C a.o -O1"));
}

TEST_F(Rewriting, OnlyLevelTargetMathAndLtoFlagsGo) {
  config_.project_target_flags = {"-march=znver3", "-mavx2"};
  EXPECT_THAT(Lines("cc -O5 -march=znver3 -mavx2 -ffast-math -flto=auto -fp-model fast=2 -fopenmp "
                    "'-DA=\"b c\"' -I -O -c a.c"),
              ElementsAre("C -fopenmp '-DA=\"b c\"' -I -O -c a.c -O1"));
  EXPECT_THAT(Lines("cc -Xlinker -O3 -Wl,-O2 -Ofast a.o"),
              ElementsAre("C -Xlinker -O3 -Wl,-O2 a.o -O1"));
}

TEST_F(Rewriting, AFilesOwnTargetFlagComesLast) {
  config_.variant.replacing[Language::kC] = {"-march=native"};
  EXPECT_THAT(Lines("cc -march=skylake-avx512 -c a.c"),
              ElementsAre("C -c a.c -march=native -march=skylake-avx512"));
}

TEST_F(Rewriting, LinkFlagsStayOffCompileLines) {
  config_.variant.added = {"-lm", "-L", "/opt", "-Wl,-z,now", "-fno-plt"};
  config_.link_flags = {"-static"};
  EXPECT_THAT(Lines("cc -c a.c"), ElementsAre("C -c a.c -O1 -fno-plt"));
  EXPECT_THAT(Lines("cc a.o"), ElementsAre("C a.o -O1 -lm -L /opt -Wl,-z,now -fno-plt -static"));
}

TEST_F(Rewriting, ProbesGetTheCompilerButKeepTheirFlags) {
  for (const std::string words : {"--version", "-O3 conftest.c", "-O3 conftest.o -o conftest",
                                  "-O3 -x c -c -", "-O3 a.c -o /dev/null"}) {
    EXPECT_THAT(Lines("cc " + words), ElementsAre("C " + words));
  }
  EXPECT_THAT(Lines("cc -O3 -c src.c", "/src/b/CMakeFiles/CMakeScratch/TryCompile-x"),
              ElementsAre("C -O3 -c src.c"));
  EXPECT_THAT(Lines("f95 -O3 -E a.F90 -o a-pp.f90"), ElementsAre("F -E a.F90 -o a-pp.f90 -O1"));
}

TEST_F(Rewriting, OnlyDebugInformationAndAPathMapAreAdded) {
  config_.variant = {};
  config_.compilers["cc"].real = {"real-cc", "-g", "-ffile-prefix-map"};
  EXPECT_THAT(Lines("cc -O3 -c /src/lib/a.c", "/src/b"),
              ElementsAre("real-cc -g -ffile-prefix-map=/src=. -O3 -c ../lib/a.c"));
}

TEST_F(Rewriting, EachLanguageOfOneCommandGetsItsOwnCompiler) {
  EXPECT_THAT(Lines("f95 m.f90 t.c -lm -o p"),
              ElementsAre("F m.f90 -c -o /spare/0.o -O1", "C t.c -c -o /spare/1.o -O1",
                          "F /spare/0.o /spare/1.o -lm -o p -O1"));
}

TEST_F(Rewriting, HintsThatTheCompilerLacksAreDropped) {
  config_.variant.compilers[Language::kFortran].lacks = {"-funroll-loops"};
  EXPECT_THAT(Lines("f95 -funroll-loops -c a.f90"), ElementsAre("F -c a.f90 -O1"));
}

TEST_F(Rewriting, AVariantThatAsksForNothingChangesNothing) {
  config_.variant = {};
  const Strings vocabulary =
      ShellSplit("-c -E -o -x c -O3 -mavx2 -flto a.c b.f90 c.o -l m '' 'a b' -Xlinker -");
  EXPECT_TRUE(rc::check([&] {
    const std::string words =
        ShellJoin(*rc::gen::container<Strings>(rc::gen::elementOf(vocabulary)));
    RC_ASSERT(Lines("cc " + words) == Strings{"real-cc " + words});
  }));
}

TEST(ResponseFile, AnyWordsSurvive) {
  EXPECT_TRUE(rc::check([](const Strings& words) {
    RC_ASSERT(ParseResponseFile(ResponseFileText(words)) == words);
  }));
}

}  // namespace
}  // namespace qaas
