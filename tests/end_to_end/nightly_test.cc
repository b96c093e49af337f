#include <fmt/format.h>

#include <csignal>

#include "proto/outcome.h"
#include "tests/support/project/project.h"

namespace qaas {
namespace {

using Kind = pb::Regression;
using testing::Contains;

class Nightly : public Project {
 protected:
  // Overwrites yesterday's.
  void InstallCompiler(const std::string& date, const std::string& flags) const {
    Put(In("trunk/gcc"), fmt::format(R"(#!/bin/sh
[ "$1" = --version ] && exec printf 'gcc (GCC) 15.0.0 {}\nFree Software Foundation\n'
exec {} "$@" {}
)",
                                     date, FindProgram("gcc", environment_)->string(), flags));
  }
  void WriteCampaign(const std::string& regression = "{threshold: 20%}",
                     const std::string& rest = "") const {
    for (const char* file : {"nightly.c", "spin.h"}) CopyProgram(file);
    InstallCompiler("20270101", "");
    Write("qaas.yaml",
          fmt::format(R"(name: nightly
build: {{command: "{{cc}} -O2 nightly.c -o nightly", executable: nightly}}
run: {{env: {{SLOW_MACHINE: {}}}}}
check: [{{value: 'answer = (\S+)'}}]
compilers: [{{name: trunk, cc: {}}}]
variants: [{{name: tonight, compiler: trunk}}]
measure: {{rounds: 3, margin: 20%}}
profile: none
regression: {}
{})",
                      In("slow").string(), In("trunk/gcc").string(), regression, rest));
  }

  // Expects every format to say what the exit code does.
  pb::Report Night(int exit_code, const Strings& more = {}) const {
    Strings arguments = {"run", "qaas.yaml", "--out", In("out")};
    Append(arguments, more);
    const Captured ran = Qaas(arguments);
    EXPECT_EQ(ran.exit_code, exit_code) << ran.out << ran.err;
    pb::Report report = ReadReport();
    EXPECT_EQ(report.exit_code(), exit_code);
    const std::string junit = ReadFile(In("out/junit.xml"));
    EXPECT_EQ(junit.find("<failure") != junit.npos, exit_code == 1) << junit;
    EXPECT_EQ(junit.find("<error") != junit.npos, exit_code == 3) << junit;
    const std::string summary = ReadFile(In("out/summary.md"));
    EXPECT_EQ(summary.find("**Passed.**") != summary.npos, exit_code == 0) << summary;
    return report;
  }
};

TEST_F(Nightly, ACompilerThatGetsWorseIsCaughtAndASlowerMachineIsNot) {
  WriteCampaign();
  EXPECT_THAT(Night(3).problem(), HasSubstr("--record"));
  const std::string first = Night(0, {"--record"}).campaign().id();
  // The references outlive it.
  ASSERT_TRUE(Qaas({"delete", first}).ok());
  EXPECT_EQ(Night(0).night().series(1).outcome(), Kind::SAME_CODE);

  InstallCompiler("20270102", "-DSTAMP=2");
  Put(In("slow"), "");
  pb::Report report = Night(0);
  EXPECT_TRUE(report.night().series(1).has_slowdown());
  fs::remove(In("slow"));

  InstallCompiler("20270103", "-DSOLVE_MS=200");
  report = Night(1, {"--record"});
  ASSERT_EQ(report.regressions_size(), 1);
  const pb::Regression& regression = report.regressions(0);
  EXPECT_EQ(regression.variant(), "tonight");
  EXPECT_EQ(regression.kind(), Kind::SLOWER);
  EXPECT_GT(regression.slowdown().low(), 1.5);
  EXPECT_EQ(regression.functions().at(0), "solve");
  EXPECT_THAT(regression.changes(), Contains(AllOf(HasSubstr("20270101"), HasSubstr("20270103"))));

  ASSERT_TRUE(Qaas({"accept", report.campaign().id(), "tonight"}).ok());
  Night(0);
  EXPECT_THAT(Qaas({"history", "nightly", "tonight"}).out,
              AllOf(HasSubstr("5 nights"), HasSubstr("slower"),
                    HasSubstr("new reference; gcc (GCC) 15.0.0 20270103")));
  EXPECT_THAT(ReadFile(In("out/history.html")), HasSubstr(first));
  ASSERT_TRUE(Qaas({"forget", "nightly"}).ok());
  EXPECT_EQ(Qaas({"history", "nightly"}).exit_code, 2);
  Night(3);
}

TEST_F(Nightly, AMiscompiledBaselineIsHeldToItsReferencesAnswer) {
  WriteCampaign("{threshold: 20%}", "baseline: tonight\n");
  Night(0, {"--record"});
  InstallCompiler("20270102", "-DANSWER=41");
  const pb::Report report = Night(1);
  EXPECT_EQ(report.regressions().at(0).kind(), Kind::WRONG_OUTPUT);
  EXPECT_EQ(Qaas({"accept", report.campaign().id()}).exit_code, 2);
  InstallCompiler("20270103", "-Dmain=");
  EXPECT_EQ(Night(1).regressions().at(0).kind(), Kind::BUILD_FAILED);
  fs::remove(In("trunk/gcc"));
  EXPECT_EQ(Night(1).regressions().at(0).kind(), Kind::SKIPPED);
  // A restart that fails keeps the references.
  Night(3, {"--restart"});
  InstallCompiler("20270104", "-DANSWER=41");
  Night(1);
  Night(0, {"--restart"});
  Night(0);
}

TEST_F(Nightly, AFolderOfReferencesServesRunnersThatAreThrownAway) {
  WriteCampaign("{threshold: 20%, references: kept}");
  Night(0, {"--record"});
  RemoveTree(In("home"));
  InstallCompiler("20270102", "-DSOLVE_MS=200");
  const pb::Report report = Night(1);
  EXPECT_THAT(report.regressions().at(0).changes(), Not(Contains(HasSubstr("The source went"))));
  ASSERT_TRUE(Qaas({"accept", report.campaign().id()}).ok());
  RemoveTree(In("home"));
  Night(0);
  EXPECT_THAT(Qaas({"history", "nightly", "--references", "kept"}).out, HasSubstr("3 nights"));

  ASSERT_TRUE(Shell("for file in kept/*/builds/*; do echo >>$file; done").ok());
  const Captured damaged = Qaas({"run"});
  EXPECT_EQ(damaged.exit_code, 3);
  EXPECT_THAT(damaged.err, HasSubstr("damaged"));
  Night(0, {"--restart"});
  Night(0);
  RemoveTree(In("project/kept"));
  Night(3);
}

TEST_F(Nightly, AnInterruptedNightIsNoReference) {
  WriteCampaign("{references: kept}");
  Subprocess run(QaasCommand({"run", "--record", "--set", "measure.rounds=1000"}));
  ASSERT_TRUE(Eventually([&] { return Qaas({"list"}).out.find("race") != std::string::npos; }));
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait(), 128 + SIGINT);
  const std::string id = OnlyId();
  EXPECT_EQ(Qaas({"accept", id}).exit_code, 2);
  ASSERT_TRUE(Qaas({"cancel", id}).ok());
  EXPECT_EQ(Qaas({"wait", id}).exit_code, 3);
  EXPECT_EQ(Qaas({"accept", id}).exit_code, 2);
  Night(3);
}

TEST_F(Nightly, ALoopThatIsNoLongerVectorisedIsNamedThoughItsLinesMoved) {
  WriteCampaign();
  const std::string source = R"(#include <stdio.h>
unsigned char a[4096], b[4096];
__attribute__((noinline)) void blend(void) {
  for (int i = 0; i < 4096; ++i) a[i] += b[i] ^ 5;
}
int main(void) {
  for (int i = 0; i < 100000; ++i) blend();
  printf("answer = %d\n", a[7]);
}
)";
  Write("nightly.c", source);
  InstallCompiler("20270101", "-O3");
  Night(0, {"--record"});
  Write("nightly.c", std::string(20, '\n') + source);
  InstallCompiler("20270102", "-O3 -fno-tree-vectorize");
  const pb::Regression regression = Night(1).regressions().at(0);
  EXPECT_THAT(regression.functions(), ElementsAre("blend"));
  EXPECT_THAT(regression.causes(), Contains(HasSubstr("nightly.c:24 is no longer vectorised")));
  EXPECT_THAT(regression.changes(), Contains(HasSubstr("The source went")));
}

TEST_F(Nightly, AReferenceHasTonightsInputsAndItsOwnRunTimeLibrary) {
  WriteCampaign();
  Write("nightly.c", R"(#include <stdio.h>
int runtime(void);
int main(void) { printf("answer = %d\n", getchar() + runtime()); }
)");
  const auto install_runtime = [&](int value) {
    ASSERT_TRUE(Shell(fmt::format("echo 'int runtime(void) {{ return {}; }}' | gcc -shared -fPIC "
                                  "-xc - -o ../trunk/libgomp.so.9",
                                  value))
                    .ok());
  };
  install_runtime(1);
  Write("deck", "a");
  const Strings settings = {"--set",
                            "baseline=tonight",
                            "--set",
                            "run.inputs=['{build}/deck']",
                            "--set",
                            "run.command='{executable} <deck'",
                            "--set",
                            fmt::format("build.command='{{cc}} nightly.c -o nightly -L{0} "
                                        "-l:libgomp.so.9 -Wl,--disable-new-dtags,-rpath,{0}'",
                                        In("trunk").string())};
  Strings recording = settings;
  recording.emplace_back("--record");
  Night(0, recording);
  Write("deck", "b");
  install_runtime(2);
  EXPECT_THAT(Night(1, settings).regressions().at(0).summary(),
              AllOf(HasSubstr("'100'"), HasSubstr("the reference's is '99'")));
}

}  // namespace
}  // namespace qaas
