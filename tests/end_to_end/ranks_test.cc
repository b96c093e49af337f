// Running ranks, with each MPI.
#include <csignal>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

class Ranks : public Project, public testing::WithParamInterface<std::string> {
 protected:
  void WriteCampaign(const std::string& run, const std::string& rest) const {
    CopyProgram("ranks.c");
    Write("qaas.yaml", "build: {command: mpicc." + GetParam() +
                           " -O1 ranks.c -o ranks, executable: ranks}\nrun: {ranks: 2, " + run +
                           "}\nprofile: none\nmeasure: {rounds: 1, margin: 50%}\n" + rest);
  }

  std::string FailureWith(const std::string& run) const {
    WriteCampaign(run, "check: exit-code\nvariants: [orig]\n");
    const Captured ran = Qaas({"run", "qaas.yaml", "--out", In("out")});
    EXPECT_EQ(ran.exit_code, 3) << ran.err;
    EXPECT_THAT(Processes("ranks"), IsEmpty());
    return ran.out + ran.err;
  }
};

TEST_P(Ranks, HaveACpuEachAndTheirOutputIsCheckedInTheirOrder) {
  WriteCampaign("command: '{executable}'",
                "check: [{value: 'rank 0 of 2\\s+rank (1) of 2'}]\n"
                "variants: [{name: other, flags: -O0}]\n");
  const pb::Report report = Verdict();
  EXPECT_EQ(report.campaign().ranks(), 2U);
  ASSERT_EQ(Outcome(report, "other"), "OK");
  const pb::RunReport run = *VariantOf(report, "other").runs().rbegin();
  ASSERT_EQ(run.rank_runs_size(), 2);
  EXPECT_NE(run.rank_runs(0).cpus(0), run.rank_runs(1).cpus(0));
  EXPECT_EQ(run.seconds(), std::max(run.rank_runs(0).seconds(), run.rank_runs(1).seconds()));
  for (const pb::RankRun& rank : run.rank_runs()) {
    EXPECT_THAT(rank.thread_masks(),
                AllOf(Not(IsEmpty()), testing::Each(std::to_string(rank.cpus(0)))));
  }
}

TEST_P(Ranks, OneThatFailsEndsThemAllAndIsNamed) {
  EXPECT_THAT(FailureWith("command: '{executable} crash'"),
              HasSubstr("rank 1 was killed by SIGSEGV"));
  EXPECT_THAT(FailureWith("command: '{executable} fail'"), HasSubstr("rank 1 exited with code 5"));
  EXPECT_THAT(FailureWith("command: '{executable} abort'"), HasSubstr("exited with code 7"));
  EXPECT_THAT(FailureWith("command: '{executable} leave'"), HasSubstr("without MPI_Finalize"));
}

TEST_P(Ranks, OneThatHangsMeetsTheTimeOut) {
  EXPECT_THAT(FailureWith("command: '{executable} hang', timeout: 3s"),
              HasSubstr("was stopped after"));
}

TEST_P(Ranks, ThatAreInterruptedLeaveNoSharedMemory) {
  WriteCampaign("command: '{executable} hang'", "check: exit-code\nvariants: [orig]\n");
  Subprocess running(QaasCommand({"run", "qaas.yaml", "--out", In("out")}));
  // The two ranks, and the child that the last starts once MPI is up.
  ASSERT_TRUE(Eventually([&] { return Processes(std::string("/ranks\0hang", 11)).size() == 3; }));
  Strings files;
  for (const std::string& line :
       Split(ReadFile("/proc/" + std::to_string(Processes(std::string("/ranks\0hang", 11)).at(0)) +
                      "/maps"),
             '\n')) {
    if (const std::size_t at = line.find("/dev/shm/"); at != line.npos)
      files.push_back(line.substr(at));
  }
  running.Signal(SIGINT);
  running.Wait();
  ASSERT_TRUE(Eventually([&] { return Processes().empty(); }));
  EXPECT_THAT(files, Not(IsEmpty()));
  for (const std::string& file : files) EXPECT_FALSE(fs::exists(file)) << file;
}

TEST_P(Ranks, OneThatLeavesItsCpuFailsTheRun) {
  EXPECT_THAT(FailureWith("command: '{executable} move'"),
              HasSubstr("rank 1 moved itself to CPUs"));
}

TEST_P(Ranks, AnotherMpisLauncherIsRefusedSinceEachRankWouldRunAlone) {
  EXPECT_THAT(
      FailureWith(GetParam() == "mpich" ? "launcher: mpirun.openmpi" : "launcher: mpirun.mpich"),
      HasSubstr("each rank would run alone"));
  EXPECT_THAT(FailureWith("launcher: no-such-launcher"),
              AllOf(HasSubstr("started 0 of 2 ranks"), HasSubstr("not found")));
}

TEST_P(Ranks, TakeASitesLauncherAndAnyOfTheGoodExitCodes) {
  const fs::path launcher = Write("site", "#!/bin/sh\nn=$1; shift; echo noise; exec mpirun." +
                                              GetParam() + " -n ${n#--np=} \"$@\"\n");
  fs::permissions(launcher, fs::perms::owner_all);
  WriteCampaign("command: '{executable} fail', exit_codes: [0, 5], launcher: \"'" +
                    launcher.string() + "' --np={ranks}\"",
                "check: [{contains: rank 1 of 2}, {lacks: noise}]\nvariants: [orig]\n");
  EXPECT_EQ(Outcome(Verdict(), "orig"), "OK");
}

INSTANTIATE_TEST_SUITE_P(Each, Ranks, testing::Values("openmpi", "mpich"),
                         [](const auto& which) { return which.param; });

}  // namespace
}  // namespace qaas
