#include "toolchain/families.h"

#include "common/errors.h"
#include "tests/support/testing.h"
#include "toolchain/discovery.h"
#include "toolchain/recipes.h"
#include "toolchain/shim_folder.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

const fs::path kShipped = QAAS_SOURCE_DIR "/configs/compilers";

class Compilers : public testing::Test {
 protected:
  fs::path Install(const std::string& name, const std::string& banner) const {
    return Put(folder_.path() / name, "#!/bin/sh\nprintf '" + banner + "\\n'\n");
  }

  pb::Variant Make(const std::string& family, const FlagSet& set,
                   const std::string& architecture = "x86_64",
                   const std::string& version = "12.2") const {
    pb::Toolchain toolchain;
    toolchain.set_name(family);
    toolchain.mutable_c()->set_family(family);
    toolchain.mutable_c()->set_version(version);
    *toolchain.mutable_fortran() = toolchain.c();
    pb::Machine machine;
    machine.set_architecture(architecture);
    return families_.MakeVariant(toolchain, set, machine);
  }

  TemporaryFolder folder_;
  Families families_ = Families::Load({kShipped});
  CompilerFinder finder_{families_, {{"PATH", folder_.path()}}};
};

TEST_F(Compilers, EachFamilyIsKnownByItsBanner) {
  int count = 0;
  for (const auto& [banner, expected] : std::map<std::string, std::string>{
           {"gcc (GCC) 15.0.1 20250114 (experimental)\\nCopyright (C) 2025 Free Software "
            "Foundation, Inc.",
            "gcc 15.0.1"},
           {"Ubuntu clang version 18.1.3 (1ubuntu1)", "clang 18.1.3"},
           {"flang-new version 19.1.7", "clang 19.1.7"},
           {"AMD clang version 17.0.6 (CLANG: AOCC_5.0.0-Build#1377 2024_09_24)", "aocc 5.0.0"},
           {"Intel(R) oneAPI DPC++/C++ Compiler 2025.0.4 (2025.0.4.20241205)", "intel 2025.0.4"},
           {"ifx (IFX) 2025.0.4 20241205", "intel 2025.0.4"},
           {"Arm C/C++/Fortran Compiler version 24.04 (build number 9) (based on LLVM 18.1.1)",
            "arm 24.04"},
           {"\\nnvfortran 24.7-0 64-bit target on x86-64 Linux -tp znver3", "nvidia 24.7-0"}}) {
    EXPECT_EQ(Describe(finder_.Identify(Install("c" + std::to_string(++count), banner))), expected);
  }
}

TEST_F(Compilers, VersionsComeNewestFirstEachWithItsOwnSiblingsAndArchiver) {
  for (const std::string version : {"9", "13"}) {
    for (const std::string name : {"gcc-", "g++-", "gcc-ar-"}) {
      Install(name + version, "gcc (GCC) " + version + ".1.0\\nFree Software Foundation");
    }
  }
  const std::vector<pb::Toolchain> found = finder_.Installed(*families_.Find("gcc"));
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].cxx().path(), folder_.path() / "g++-13");
  EXPECT_FALSE(found[0].has_fortran());
  EXPECT_EQ(finder_.Archiver(found[1].c(), "ar"), folder_.path() / "gcc-ar-9");
}

TEST_F(Compilers, TheSystemsArchiverGetsClangsOwnPlugin) {
  const fs::path ar = Install("ar", "GNU ar");
  const fs::path plugin = Install("llvm-19/lib/LLVMgold.so", "");
  pb::Recipe recipe;
  recipe.mutable_variant()->set_compiler("new");
  pb::Toolchain& toolchain = *recipe.add_toolchains();
  toolchain.set_name("new");
  *toolchain.mutable_c() = finder_.Identify(Install("llvm-19/bin/clang", "clang version 19.1.7"));
  const ShimConfig config =
      ConfigureShim(recipe, {}, "/src", families_, {{"PATH", folder_.path()}});
  EXPECT_THAT(ShellSplit(config.tools.at("llvm-ar")), ElementsAre(ar, "--plugin", plugin));
}

TEST_F(Compilers, SetsAreSpeltForFamilyLanguageAndArchitecture) {
  EXPECT_EQ(Make("gcc", {"lto", "native", "O3"}).name(), "gcc_O3_native_lto");
  EXPECT_THAT(Make("gcc", {"native"}, "aarch64").flags().all(), ElementsAre("-mcpu=native"));
  EXPECT_THAT(Make("intel", {"O3"}).flags().all(), ElementsAre("-O3", "-fp-model=precise"));
  EXPECT_THAT(Make("clang", {"O3", "v128"}).flags().fortran(), ElementsAre("-O3"));
}

TEST_F(Compilers, ASpellingMayDependOnTheVersionAndOnLto) {
  EXPECT_THAT(Make("gcc", {"sve"}, "aarch64", "14.2").flags().all(0), testing::EndsWith("=2"));
  EXPECT_THAT(Make("gcc", {"sve"}, "aarch64", "15.1").flags().all(0),
              testing::EndsWith("=sve-only"));
  EXPECT_THAT(Make("clang", {"alignloops"}).flags().c(), ElementsAre("-falign-loops=64"));
  EXPECT_THAT(Make("clang", {"alignloops", "lto"}).flags().c(),
              ElementsAre("-flto", "-falign-loops=64", "-Wl,-plugin-opt=-align-loops=64"));
}

TEST_F(Compilers, SetsThatCannotMatterAreLeftOut) {
  pb::Toolchain toolchain;
  toolchain.mutable_c()->set_family("gcc");
  pb::Machine machine;
  machine.set_architecture("x86_64");
  machine.add_instruction_sets("avx");
  Strings options;
  for (const FlagSet& set : families_.SetsFor("standard", toolchain, machine, false))
    Append(options, set);
  EXPECT_TRUE(Contains(options, "v128"));
  for (const char* absent : {"v512", "sve", "fast"})
    EXPECT_FALSE(Contains(options, absent)) << absent;
}

TEST_F(Compilers, ASiteCanAddAFamilyAndIsToldOfMistakes) {
  const std::string family =
      "families:\n  - name: cray\n    version: 'Cray clang version (\\S+)'\n"
      "    commands: {c: [craycc]}\n    openmp: -fopenmp\n";
  Put(folder_.path() / "site.yaml", family + "    options: {O3: -O3}\n");
  families_ = Families::Load({kShipped, folder_.path()});
  EXPECT_EQ(finder_.Identify(Install("cc", "Cray clang version 17.0.1")).family(), "cray");

  Put(folder_.path() / "site.yaml", family + "    options: {O7: -O7}\n");
  EXPECT_THAT(MessageOf<UserError>([&] { Families::Load({kShipped, folder_.path()}); }),
              HasSubstr("site.yaml:6: families.options: unknown key 'O7'"));
}

TEST_F(Compilers, ASitesFileIsReadAsStrictlyAsACampaigns) {
  const auto message_for = [&](const std::string& text) {
    Put(folder_.path() / "site.yaml", text);
    return MessageOf<UserError>([&] { Families::Load({kShipped, folder_.path()}); });
  };
  EXPECT_EQ(message_for("# Nothing yet.\n"), "no error");
  EXPECT_THAT(message_for("presets: {own: {sets: [[O3, nativ]]}}"), HasSubstr("mean 'native'?"));
  EXPECT_THAT(message_for("presets: {own: {sets: [O3, native]}}"), HasSubstr("brackets"));
  EXPECT_THAT(message_for("presets:\n  own: {sets: [[O2]]}\n  own: {sets: [[O3]]}"),
              HasSubstr("site.yaml:3: duplicate key 'own'"));
  EXPECT_THAT(message_for("options: []\n---\npresets: {}"), HasSubstr("second YAML document"));
  EXPECT_THAT(message_for("presets: {own: {sets: [[O2, O3]]}}"), HasSubstr("of one axis"));
  EXPECT_THAT(message_for("presets: {own: {sets: }}"), HasSubstr("sets: expected a list"));
  EXPECT_THAT(message_for("presets: {own: {sets: [], centre: }}"), HasSubstr("centre: expected"));

  const std::string family =
      "families:\n- name: own\n  version: (.)\n  openmp: -mp\n  commands: {c: [occ]}\n";
  const std::map<std::string, std::string> causes = {
      {"options: {native: }", "native: needs a value"},
      {"options:", "options: needs a value"},
      {"options: {O3: [-O3, -g]}", "on one line"},
      {"options: {O3: -O3 '-DX}", "site.yaml:6: families.options.O3: a quote is not closed"},
      {"options: {}\n  runtime: liba* libb*", "runtime: expected a list"},
      {"options: {}\n  debug: ''", "no error"}};
  for (const auto& [rest, cause] : causes)
    EXPECT_THAT(message_for(std::string(family).append("  ").append(rest)), HasSubstr(cause));
}

TEST(Setup, AMissingModuleOrABrokenScriptIsAnError) {
  pb::Setup setup;
  setup.set_script("export A=1\n[ -d /nowhere ] && export A=2\n");
  EXPECT_EQ(ApplySetup(setup, CurrentEnvironment()).at("A"), "1");
  for (const char* script :
       {"exit 0", "if then", ". ./absent.sh; A=1", "module load nowhere/1; A=1"}) {
    setup.set_script(script);
    EXPECT_THROW(ApplySetup(setup, CurrentEnvironment()), UserError) << script;
  }
  setup.clear_script();
  setup.add_modules("nowhere/1");
  EXPECT_THAT(MessageOf<UserError>([&] { ApplySetup(setup, CurrentEnvironment()); }),
              HasSubstr("nowhere/1"));
}

}  // namespace
}  // namespace qaas
