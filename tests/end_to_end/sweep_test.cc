#include <csignal>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

class Sweeps : public Project {
 protected:
  Sweeps() {
    WriteSleeper(
        "variants: [{name: quick, add_flags: -DMS=20}]\nprofile: none\nmeasure: {rounds: 2, "
        "margin: 20%}\n");
  }
  void WriteProgram(const std::string& file, const std::string& rest) const {
    Write(file, ReadFile(In("project/qaas.yaml")) + rest);
  }
};

TEST_F(Sweeps, BrokenProgramsDoNotStopTheOthers) {
  WriteProgram("a.yaml", "name: '=cmd|<b>&'\n");
  WriteProgram("b.yaml", "name: crashes\nrun: {command: '{executable}; false'}\n");
  WriteProgram("c.yaml", "name: misspelt\nrunn: {}\n");
  WriteProgram("d.yaml", R"(name: two
workloads:
  - {name: once}
  - {name: twice, run: {command: "{executable}; {executable}"}, check: [{contains: rate}]}
)");
  const Captured ran = Qaas(
      {"run", "a.yaml", "b.yaml", "c.yaml", "d.yaml", "--out", In("out"), "--set", "run.timeout=1m",
       "--on-finish", R"(cat >../mail; echo "$QAAS_EXIT_CODE $QAAS_RESULTS" >../told; exit 9)"});
  EXPECT_EQ(ran.exit_code, 2) << ran.err;
  EXPECT_THAT(ran.err, AllOf(HasSubstr("c.yaml:7"), HasSubstr("--on-finish failed")));
  EXPECT_THAT(ran.out, HasSubstr("\nc.yaml:7: unknown key"));
  const pb::Report report = ReadReport();
  Strings programs;
  for (const auto& program : report.sweep().programs()) {
    programs.push_back(program.name() + " " + std::to_string(program.exit_code()));
    EXPECT_TRUE(fs::exists(In("out") / program.folder() / "report.html"));
  }
  EXPECT_THAT(programs,
              ElementsAre("=cmd|<b>& 0", "crashes 3", "c.yaml 2", "two/once 0", "two/twice 0"));
  EXPECT_EQ(report.sweep().means(0).variant(), "quick");
  EXPECT_GT(report.sweep().means(0).speedup(), 1.5);
  EXPECT_NEAR(report.sweep().means(0).code_size(), 1, 0.1);
  EXPECT_TRUE(fs::exists(In("out/two/twice/best/sleeper")));

  EXPECT_EQ(ReadFile(In("told")), "2 " + In("out").string() + "\n");
  EXPECT_EQ(ReadFile(In("mail")), ReadFile(In("out/summary.md")));
  EXPECT_THAT(ReadFile(In("mail")),
              AllOf(HasSubstr("**Bad input.**"), HasSubstr(R"(| =cmd\|\<b\>\& |)")));
  EXPECT_THAT(ReadFile(In("out/sweep.csv")), HasSubstr("\n'=cmd|<b>&,quick,OK,"));
  EXPECT_THAT(ReadFile(In("out/junit.xml")),
              AllOf(HasSubstr(R"(failures="0" errors="2")"), HasSubstr("=cmd|&lt;b&gt;&amp;")));
}

TEST_F(Sweeps, TwoCampaignsOfOneNameAreRefusedBeforeEitherRuns) {
  WriteProgram("a.yaml", "");
  const Captured ran = Qaas({"run", "qaas.yaml", "a.yaml", "--on-finish", "cat >../mail"});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ReadFile(In("mail")), HasSubstr("qaas.yaml and a.yaml are both called 'project'"));
  EXPECT_FALSE(fs::exists(In("project/qaas-results")));
  EXPECT_THAT(Qaas({"run", "--record"}).err, HasSubstr("add `regression"));
}

TEST_F(Sweeps, AFolderThatIsUsedAgainNeverShowsTheLastRunsPass) {
  Verdict();
  EXPECT_EQ(Qaas({"run", "--out", In("out"), "--set", "measure.margin=2"}).exit_code, 2);
  EXPECT_EQ(ReadReport().exit_code(), 2);
  EXPECT_THAT(ReadFile(In("out/junit.xml")), HasSubstr("percent sign"));
  EXPECT_TRUE(fs::exists(In("out/best/sleeper")));

  ASSERT_TRUE(Qaas({"report", OnlyId()}).ok());
  Subprocess run(QaasCommand({"run", "--out", In("out"), "--set", "measure.rounds=1000"}));
  ASSERT_TRUE(Eventually([&] { return Qaas({"list"}).out.find("running") != std::string::npos; }));
  run.Signal(SIGKILL);
  run.Wait();
  EXPECT_EQ(ReadReport().exit_code(), 3);
}

TEST_F(Sweeps, AnInterruptedSweepIsResumedIntoItsFolder) {
  WriteProgram("a.yaml", "name: a\nrun: {prepare: 'touch " + In("began").string() + "'}\n");
  WriteProgram("b.yaml", "name: b\n");
  Subprocess run(QaasCommand({"run", "a.yaml", "b.yaml", "--out", In("out")}));
  ASSERT_TRUE(Eventually([&] { return fs::exists(In("began")); }));
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait(), 128 + SIGINT);
  const Captured resumed = Qaas({"resume"});
  EXPECT_EQ(resumed.exit_code, 0) << resumed.err;
  EXPECT_EQ(ReadReport().sweep().means().at(0).programs(), 2);
}

}  // namespace
}  // namespace qaas
