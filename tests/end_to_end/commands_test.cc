#include <fcntl.h>

#include <csignal>

#include "common/file_lock.h"
#include "tests/support/project/project.h"

namespace qaas {
namespace {

class Commands : public Project {
 protected:
  // Each build and each run leaves a line in a file.
  void WriteCountingCampaign() const {
    CopyProgram("sleeper.c");
    Write("qaas.yaml", "build:\n  command: echo >>" + In("builds").string() +
                           " && {cc} -O2 -DMS=200 sleeper.c -o sleeper\n  executable: sleeper\n"
                           "run: {prepare: 'echo >>" +
                           In("runs").string() +
                           "'}\n"
                           "check: exit-code\nvariants: [{name: quick, add_flags: -UMS -DMS=60}]\n"
                           "measure: {rounds: 4}\n");
  }

  void WriteEndlessCampaign() const {
    WriteSleeper("run: {command: 'setsid sleep 901 & echo >>" + In("runs").string() +
                 "; sleep 902'}\n");
  }

  std::uintmax_t Count(const std::string& what) const {
    return fs::exists(In(what)) ? fs::file_size(In(what)) : 0;
  }

  Subprocess StartRun(std::uintmax_t until_runs) const {
    const Descriptor log = Open(In("printed"), O_WRONLY | O_CREAT);
    Command command = QaasCommand({"run", "--out", In("out")});
    command.descriptors = {{1, log.get()}, {2, log.get()}};
    Subprocess run(command);
    EXPECT_TRUE(Eventually([&] { return Count("runs") >= until_runs; }));
    return run;
  }

  void ExpectOnlyTheRoundInHandWasRepeated() const {
    const pb::Report report = ReadReport();
    EXPECT_EQ(report.verdict().best(), "quick");
    EXPECT_EQ(Count("builds"), 2);
    EXPECT_LE(Count("runs"), report.campaign().run_count() + 2);
  }
};

class Interruption : public Commands,
                     public testing::WithParamInterface<std::pair<std::string, int>> {};

TEST_P(Interruption, ResumeRepeatsNoFinishedBuildOrRound) {
  WriteCountingCampaign();
  Subprocess run = StartRun(7);
  const auto& [victim, signal] = GetParam();
  kill(victim.empty() ? run.pid() : Processes(victim).at(0), signal);
  EXPECT_EQ(run.Wait(), victim.empty() ? 128 + signal : 3);
  ASSERT_TRUE(Eventually([&] { return Processes().empty(); }));
  EXPECT_THAT(Qaas({"list"}).out, HasSubstr("stopped"));

  // It goes on with the source that it began with.
  Write("sleeper.c", "#error changed\n");
  const Captured resumed = Qaas({"resume"});
  ASSERT_TRUE(resumed.ok()) << resumed.err;
  ExpectOnlyTheRoundInHandWasRepeated();
}

INSTANTIATE_TEST_SUITE_P(Of, Interruption,
                         testing::Values(std::pair("", SIGINT), std::pair("", SIGKILL),
                                         std::pair("bin/qaas-controller", SIGKILL)),
                         [](const auto& test) {
                           return (test.param.first.empty() ? "CommandBy" : "ControllerBy") +
                                  std::to_string(test.param.second);
                         });

TEST_F(Commands, ACampaignSurvivesTheDeathOfItsAgent) {
  WriteCountingCampaign();
  Subprocess run = StartRun(7);
  kill(Processes("bin/qaas-agent").at(0), SIGKILL);
  ASSERT_EQ(run.Wait(), 0) << ReadFile(In("printed"));
  ExpectOnlyTheRoundInHandWasRepeated();
}

TEST_F(Commands, ARunningCampaignCanBeInspectedAndCancelledWithItsWholeProcessTree) {
  WriteEndlessCampaign();
  Subprocess run = StartRun(1);
  const std::string id = OnlyId();
  EXPECT_THAT(Qaas({"list", "--json"}).out, HasSubstr("\"RUNNING\""));
  EXPECT_THAT(Qaas({"logs", id, "orig"}).out, HasSubstr("-c sleeper.c"));
  EXPECT_THAT(Qaas({"delete", id}).err, HasSubstr("cancel it first"));

  EXPECT_TRUE(Qaas({"cancel", id}).ok());
  EXPECT_EQ(run.Wait(), 3);
  EXPECT_THAT(Processes("sleep"), IsEmpty());
  EXPECT_EQ(Qaas({"resume", id}).exit_code, 2);
}

TEST_F(Commands, TwoRunsShareOneController) {
  WriteCountingCampaign();
  Subprocess first = StartRun(1);
  const Captured second = Qaas({"run"});
  EXPECT_TRUE(second.ok()) << second.err;
  EXPECT_EQ(first.Wait(), 0);
  EXPECT_EQ(Split(Qaas({"list"}).out, '\n').size(), 3);
}

TEST_F(Commands, AReportCanBeWrittenAgainUntilItsCampaignIsDeleted) {
  // Too long for a socket's path.
  environment_["QAAS_HOME"] = In(std::string(120, 'h'));
  environment_["http_proxy"] = "http://127.0.0.1:9";
  WriteSleeper("variants: [{name: twin, compiler: gcc}]\n");
  const std::string id = Verdict().campaign().id();
  const std::string json = ReadFile(In("out/report.json"));
  Put(In("out/logs/mine.txt"), "mine");
  fs::remove(In("out/report.json"));

  EXPECT_TRUE(Qaas({"report", id}).ok());
  EXPECT_EQ(ReadFile(In("out/report.json")), json);
  EXPECT_EQ(ReadFile(In("out/logs/mine.txt")), "mine");
  EXPECT_THAT(Qaas({"logs", id, "nobody"}).err, HasSubstr("orig, twin"));

  EXPECT_TRUE(Qaas({"delete", id}).ok());
  EXPECT_EQ(Qaas({"report", id}).exit_code, 2);
  EXPECT_TRUE(fs::is_empty(In(std::string(120, 'h')) / "controller/blobs"));
}

TEST_F(Commands, AFolderWithTheUsersFilesIsNotWrittenIn) {
  WriteSleeper("");
  Put(In("out/report.html"), "mine");
  EXPECT_EQ(Qaas({"run", "--out", In("out")}).exit_code, 2);
  EXPECT_EQ(ReadFile(In("out/report.html")), "mine");
}

TEST_F(Commands, AHomeThatAnotherHostHoldsIsRefused) {
  const Descriptor lock = TryLock(Put(In("home/controller/lock"), "faraway"));
  const Captured listed = Qaas({"list"});
  EXPECT_EQ(listed.exit_code, 2);
  EXPECT_THAT(listed.err, AllOf(HasSubstr("faraway"), HasSubstr("QAAS_HOME")));
}

TEST_F(Commands, AnUnusableScratchFolderIsNamed) {
  WriteSleeper("");
  environment_["QAAS_SCRATCH"] = Put(In("a-file"), "");
  const Captured ran =
      Qaas({"run", "--out", In("out"), "--set", "variants=[{name: twin, compiler: gcc}]"});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.err, HasSubstr("QAAS_SCRATCH"));

  environment_["QAAS_SCRATCH"] = In("scratch");
  EXPECT_TRUE(Qaas({"resume", OnlyId()}).ok());
}

TEST_F(Commands, InitWritesAFileThatPlanListsWithoutBuilding) {
  WriteSleeper("");
  EXPECT_EQ(Qaas({"init"}).exit_code, 2);
  fs::remove(In("project/qaas.yaml"));
  ASSERT_TRUE(Qaas({"init"}).ok());

  const Captured planned =
      Qaas({"plan", "qaas.yaml", "--set", "build.command=touch " + In("built").string()});
  ASSERT_TRUE(planned.ok()) << planned.err;
  EXPECT_THAT(planned.out, AllOf(HasSubstr("orig (baseline)"), HasSubstr("gcc_O3_native"),
                                 HasSubstr("clang_O2")));
  EXPECT_FALSE(fs::exists(In("built")));
  EXPECT_EQ(Qaas({"list"}).out, "");
  EXPECT_EQ(Qaas({"plan", "--set", "baseline=gcc_O9"}).exit_code, 2);
}

TEST_F(Commands, APlanInJsonHoldsNoSetupScript) {
  WriteSleeper("compilers: [{name: own, cc: gcc, setup: env.sh}]\nvariants: quick\n");
  Write("env.sh", "true sesame\n");
  const Captured planned = Qaas({"plan", "--json"});
  ASSERT_THAT(planned.out, HasSubstr("own_O3_native")) << planned.err;
  // As Protobuf prints bytes.
  EXPECT_THAT(planned.out, Not(HasSubstr("dHJ1ZSBzZXNhbWUK")));
}

TEST_F(Commands, WithRebuildsTheWinner) {
  WriteSleeper(
      "variants: [{name: quick, compiler: clang, flags: -O1, files: {sleeper.c: {add_flags: "
      "-DMS=7}}}]\n");
  ASSERT_EQ(Verdict().verdict().best(), "quick");

  const Captured built = Qaas({"with", In("out/best/variant.yaml"), "--", "make", "-j2"});
  ASSERT_TRUE(built.ok()) << built.err;
  EXPECT_TRUE(Shell("objcopy -O binary -j .text sleeper ours && objcopy -O binary -j .text "
                    "../out/best/sleeper theirs && cmp ours theirs")
                  .ok());
  EXPECT_EQ(Qaas({"with", In("out/best/variant.yaml"), "--", "sh", "-c", "exit 9"}).exit_code, 9);
}

TEST_F(Commands, DoctorTriesEachCompiler) {
  const Captured shown = Qaas({"doctor"});
  ASSERT_TRUE(shown.ok()) << shown.err;
  EXPECT_THAT(shown.out, testing::ContainsRegex("Fortran +[^ ]*gfortran +works, with OpenMP"));
  EXPECT_THAT(shown.out, AllOf(HasSubstr("Topology"), HasSubstr("Noise"), HasSubstr("Profiling")));
}

}  // namespace
}  // namespace qaas
