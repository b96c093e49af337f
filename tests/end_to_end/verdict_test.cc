#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::StartsWith;
using Verdicts = Project;

TEST_F(Verdicts, TheFastestCorrectVariantWinsAndTheRestAreExplained) {
  WriteSleeper(R"(
run: {timeout: 3s}
variants:
  - {name: quick, add_flags: -DMS=20}
  - {name: slow, add_flags: -DMS=300}
  - {name: twin, compiler: gcc}
  - {name: wrong, add_flags: -DMS=1 -DANSWER=41}
  - {name: crash, add_flags: -DCRASH}
  - {name: hang, add_flags: -DMS=900000}
  - {name: broken, add_flags: "-DMS=}"}
  - {name: impossible, compiler: gcc, flags: -march=nonsense}
  - {name: absent, compiler: gcc-99}
)");
  const std::string before = Shell("ls -lR --full-time").out;
  const pb::Report report = Verdict();

  EXPECT_EQ(report.verdict().kind(), pb::Verdict::FASTER);
  EXPECT_EQ(report.verdict().best(), "quick");
  EXPECT_GT(report.verdict().speedup().low(), 1);
  EXPECT_EQ(Outcome(report, "slow"), "OK");
  EXPECT_EQ(VariantOf(report, "twin").same_as(), "orig");
  EXPECT_THAT(Outcome(report, "wrong"), AllOf(StartsWith("WRONG_OUTPUT"), HasSubstr("41")));
  EXPECT_THAT(Outcome(report, "crash"), AllOf(StartsWith("RUN_FAILED"), HasSubstr("SIGABRT")));
  EXPECT_THAT(Outcome(report, "hang"), StartsWith("TIMED_OUT"));
  EXPECT_THAT(Outcome(report, "broken"), AllOf(StartsWith("BUILD_FAILED"), HasSubstr("error")));
  EXPECT_THAT(Outcome(report, "impossible"), AllOf(StartsWith("SKIPPED"), HasSubstr("nonsense")));
  EXPECT_THAT(Outcome(report, "absent"), AllOf(StartsWith("SKIPPED"), HasSubstr("not installed")));
  EXPECT_FALSE(VariantOf(report, "wrong").has_speedup());
  EXPECT_THAT(VariantOf(report, "quick").runs(0).cpus(), testing::MatchesRegex("[0-9]+"));

  for (const char* file :
       {"report.html", "summary.md", "junit.xml", "runs.csv", "qaas_compilers.csv",
        "logs/broken.build.log", "logs/crash.run.log", "best/variant.yaml"}) {
    EXPECT_GT(fs::file_size(In("out") / file), 0) << file;
  }
  EXPECT_THAT(Shell("../out/best/sleeper").out, HasSubstr("rate = 1020"));
  EXPECT_EQ(Shell("ls -lR --full-time").out, before);
  EXPECT_THAT(Processes(), IsEmpty());
  EXPECT_TRUE(fs::is_empty(In("scratch")));
}

TEST_F(Verdicts, AKahanSummationIsRejectedUnderFastMath) {
  CopyProgram("kahan.c");
  Write("qaas.yaml", R"(
build: {command: "{cc} -O2 kahan.c -o kahan", executable: kahan}
check: [{value: 'sum = (\S+)'}]
compilers: [gcc, clang]
variants: quick
)");
  const pb::Report report = Verdict();
  for (const std::string compiler : {"gcc", "clang"}) {
    EXPECT_THAT(Outcome(report, compiler + "_O3_native_fast"), StartsWith("WRONG_OUTPUT"));
    EXPECT_THAT(Outcome(report, compiler + "_O3_native"),
                testing::AnyOf("OK", StartsWith("SAME_CODE")));
  }
}

TEST_F(Verdicts, TwinsAreMergedThoughEachNamesItsOwnBuildFolder) {
  Write("where.c", "#include <stdio.h>\nint main(void) { puts(HERE); }\n");
  Write("qaas.yaml", R"(
build:
  command: '{cc} -O2 -DHERE=\"$PWD\" where.c -o where'
  executable: where
check: exit-code
profile: none
measure: {rounds: 1}
variants: [{name: twin, compiler: gcc}, {name: other, add_flags: -UHERE -DHERE=__FILE__}]
)");
  const pb::Report report = Verdict();
  EXPECT_THAT(Join(VariantOf(report, "orig").notes(), " "), HasSubstr("its own folder's path"));
  EXPECT_EQ(VariantOf(report, "twin").same_as(), "orig");
  EXPECT_EQ(Outcome(report, "other"), "OK");
}

TEST_F(Verdicts, TwelveEquallyFastVariantsGiveNoWinner) {
  // Each has an environment of its own, so none is merged. The wide margin is for a busy machine.
  WriteSleeper(R"(
variants: [{matrix: {env: {COPY: [a, b, c, d, e, f, g, h, i, j, k, l]}}}]
measure: {margin: 10%}
)");
  const pb::Report report = Verdict();
  EXPECT_EQ(
      std::ranges::count(report.variants(), pb::VariantReport::OK, &pb::VariantReport::status), 13);
  EXPECT_NE(report.verdict().kind(), pb::Verdict::FASTER);
  EXPECT_EQ(report.verdict().best(), "orig");
}

TEST_F(Verdicts, ACrashIsSeenThroughAPipeOrAList) {
  WriteSleeper("variants: [{name: crash, add_flags: -DCRASH}]\n");
  for (const std::string command :
       {"yes | {executable} | tee log", "{executable} > out; cat out"}) {
    const pb::Report report =
        Verdict({"--set", "check=exit-code", "--set", "run.command=" + command});
    EXPECT_THAT(Outcome(report, "crash"), StartsWith("RUN_FAILED")) << command;
  }
}

TEST_F(Verdicts, WhatARunLeavesInItsBuildIsGoneForTheNext) {
  WriteSleeper(R"(
run: {command: "cd {build} && mkdir restart && ./sleeper"}
variants: [{name: twin, compiler: gcc}]
)");
  EXPECT_EQ(Outcome(Verdict(), "orig"), "OK");
}

TEST_F(Verdicts, ARunOfAnotherCopyOfTheProgramIsRefused) {
  WriteSleeper("run: {command: /usr/local/bin/sleeper -n 3}\n");
  const Captured ran = Qaas({"run"});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("qaas.yaml:3"), HasSubstr("{executable}")));
}

TEST_F(Verdicts, ASetupScriptThatFailsLeaksNoSecret) {
  WriteSleeper("setup: env.sh\n");
  Write("env.sh", "set -x\nexport API_TOKEN=swordfish\nexit 1\n");
  const Captured ran = Qaas({"run", "--out", In("out")});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.err, HasSubstr("API_TOKEN=[hidden]"));
  EXPECT_EQ(Shell("grep -rl swordfish ../out").out, "");
}

TEST_F(Verdicts, AMetricRanksInPlaceOfTime) {
  WriteSleeper(R"(
metric: {name: rate, value: 'rate = (\S+)', better: higher}
variants: [{name: short, add_flags: -DMS=1}, {name: long, add_flags: -DMS=210}]
)");
  const pb::Report report = Verdict();
  EXPECT_EQ(report.verdict().best(), "long");
  EXPECT_NEAR(report.verdict().speedup().value(), 1.1, 1e-9);
}

TEST_F(Verdicts, ABaselineThatFailsExitsThreeWithTheEndOfItsLog) {
  WriteSleeper("");
  Write("sleeper.c", "#error the kettle is missing\n");
  const Captured ran = Qaas({"run", "--out", In("out")});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.err, HasSubstr("the kettle is missing"));
  EXPECT_FALSE(ReadReport().has_verdict());
}

TEST_F(Verdicts, AnUnstableBaselineIsNamed) {
  WriteSleeper("run: {command: 'echo answer = $(date +%s%N)'}\n");
  const Captured ran = Qaas({"run"});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.err, HasSubstr("answer = "));
}

TEST_F(Verdicts, BadInputExitsTwoBeforeAnythingStarts) {
  WriteSleeper("mesure: {margin: 2%}\n");
  const Captured ran = Qaas({"run", "qaas.yaml"});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("qaas.yaml:3"), HasSubstr("measure")));
  EXPECT_FALSE(fs::exists(In("home")));
  EXPECT_EQ(Qaas({"run", "--no-such-option"}).exit_code, 2);
  EXPECT_THAT(Qaas({"rn"}).err, HasSubstr("did you mean 'run'"));
  WriteSleeper("run: {command: '{executable} -t {thread}'}\n");
  EXPECT_THAT(Qaas({"plan"}).err, HasSubstr("did you mean {threads}"));
}

TEST_F(Verdicts, ModulesSetupAndPassedVariablesReachBuildAndRunButSecretsReachNoResult) {
  Put(In("modules/kettle/2"), "#%Module\nsetenv FROM_MODULE 40\n");
  environment_.insert(
      {{"MODULEPATH", In("modules")}, {"LICENCE", "opensesame"}, {"UNSTATED", "x"}});
  CopyProgram("sleeper.c");
  Write("env.sh", "export FROM_SETUP=2\nexport DB_PASSWORD=swordfish\nODD_NAME=plaintext\n");
  Write("qaas.yaml", R"(
modules: [kettle/2]
setup: env.sh
pass_env: [LICENCE]
build:
  command: echo $LICENCE $DB_PASSWORD; {cc} -DMS=1 -DKEY=$LICENCE -DANSWER=$FROM_MODULE+$FROM_SETUP sleeper.c -o sleeper
  executable: sleeper
run:
  command: "{executable}; echo $FROM_MODULE/$FROM_SETUP/${#LICENCE}/$UNSTATED. $LICENCE $DB_PASSWORD"
check: [{contains: answer = 42}, {contains: 40/2/10/.}]
variants: [{name: other, compiler: gcc}]
)");
  EXPECT_EQ(Outcome(Verdict(), "orig"), "OK");
  EXPECT_EQ(Shell("grep -rlE 'opensesame|swordfish' ../out").out, "");
  EXPECT_EQ(ReadReport().best_build().variant_file().setup().script(), "");
  EXPECT_THAT(ReadFile(In("out/logs/orig.build.log")), HasSubstr("[hidden] [hidden]"));
}

TEST_F(Verdicts, TheBundledExamplesRun) {
  for (const std::string example : {"heat", "nbody"}) {
    const Captured ran =
        Qaas({"run", QAAS_SOURCE_DIR "/configs/examples/" + example + "/qaas.yaml", "--out",
              In("out"), "--set", "variants=[{name: again, compiler: gcc}]"});
    ASSERT_TRUE(ran.ok()) << ran.err;
    EXPECT_EQ(VariantOf(ReadReport(), "again").same_as(), "orig") << example;
  }
}

}  // namespace
}  // namespace qaas
