// Campaigns on a real Slurm, through allocations that the controller asks for.
#include <csignal>

#include "tests/service/slurm_cluster.h"

namespace qaas {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::SizeIs;

class Slurm : public SlurmCluster {
 protected:
  void AwaitEnd(Subprocess& run, int exit_code) const {
    EXPECT_EQ(run.WaitFor(std::chrono::minutes(4)), exit_code) << ReadFile(In("run.log"));
  }

  std::string FailureOf(const std::string& nodes) const {
    WriteCampaign("nodes: " + nodes + "\n");
    const Captured ran = Qaas({"run", "--slurm"});
    EXPECT_EQ(ran.exit_code, 3) << ran.err;
    return ran.err;
  }
};

TEST_F(Slurm, WithNoAdminACampaignRunsOnTheNodesAndAScancelCostsOneRound) {
  WriteCampaign("nodes: {pool: test, account: p123}\n", 12);
  Subprocess run = Start({"run", "--slurm", "--out", In("out")});
  AwaitRuns(8);
  EXPECT_THAT(Jobs("%u %a %P %h", "RUNNING"), ElementsAre("nobody p123 test NO"));
  ASSERT_TRUE(Runs("sleeper"));
  ASSERT_TRUE(OnHost("ctl", "scancel --user=nobody").ok());
  AwaitEnd(run, 0);

  const pb::Report report = ReadReport();
  EXPECT_EQ(report.verdict().best(), "quick");
  EXPECT_THAT(report.campaign().machine().host(), AnyOf("n1", "n2"));
  EXPECT_EQ(Count("builds"), 2U);
  EXPECT_LE(Count("runs"), report.campaign().run_count() + 2);
  const pb::VariantReport quick = VariantOf(report, "quick");
  for (const pb::RunReport& timed : quick.runs()) EXPECT_THAT(timed.node(), AnyOf("n1", "n2"));
  EXPECT_THAT(Jobs(), SizeIs(2));
}

TEST_F(Slurm, ARunThatWasSuspendedIsNotCounted) {
  WriteCampaign("", 12);
  Subprocess run = Start(
      {"run", "--slurm", "--out", In("out"), "--set", "run.command={executable} && sleep 0.3"});
  AwaitRuns(6);
  ASSERT_TRUE(Runs("sleeper"));
  ASSERT_TRUE(OnHost("ctl", "scontrol suspend 1 && sleep 6 && scontrol resume 1").ok());
  AwaitEnd(run, 0);
  const pb::Report report = ReadReport();
  for (const pb::VariantReport& variant : report.variants()) {
    for (const pb::RunReport& timed : variant.runs()) EXPECT_LT(timed.seconds(), 3);
  }
}

TEST_F(Slurm, WhatSlurmRefusesEndsInItsOwnWords) {
  EXPECT_THAT(FailureOf("{pool: nowhere}"),
              AllOf(HasSubstr("3 attempts"), HasSubstr("invalid partition specified: nowhere")));
  EXPECT_THAT(Jobs(), IsEmpty());
  ASSERT_TRUE(OnHost("ctl", "scontrol update PartitionName=test MaxTime=10").ok());
  EXPECT_THAT(FailureOf("{pool: {time: 1h}}"), HasSubstr("PENDING (PartitionTimeLimit)"));
  EXPECT_THAT(Jobs("%T"), ElementsAre("CANCELLED", "CANCELLED", "CANCELLED"));
}

TEST_F(Slurm, AnAgentThatDiesOnStartIsHeard) {
  environment_["QAAS_SCRATCH"] = "/proc/nowhere";
  EXPECT_THAT(FailureOf("{}"), AllOf(HasSubstr("Slurm's job 3"), HasSubstr("/proc/nowhere")));
  EXPECT_THAT(Jobs(), SizeIs(3));
}

TEST_F(Slurm, AJobThatWaitsGoesWithCtrlCAndWithTheStartAfterACrash) {
  WriteCampaign();
  ASSERT_TRUE(OnHost("ctl", "scontrol update PartitionName=test State=DOWN").ok());
  for (const char* ending : {"pkill -INT -x qaas", "pkill -KILL -x qaas-controller"}) {
    Subprocess run = Start({"run", "--slurm"});
    ASSERT_TRUE(Eventually([&] { return Jobs("%i", "PENDING").size() == 1; }));
    // That host has no processes but this test's.
    ASSERT_TRUE(OnHost("ctl", ending).ok());
    run.Wait();
    EXPECT_TRUE(Qaas({"list"}).ok());
    EXPECT_THAT(Jobs("%T"), Each("CANCELLED"));
  }
}

// Another test's runs would use up its minute.
using SlurmAlone = Slurm;

TEST_F(SlurmAlone, InsideAJobItUsesThatJobAndStartsNoTaskThatTheJobCannotEnd) {
  WriteCampaign();
  // The nodes see none of the usual folders.
  const std::string job = "cd " + In("user").string() + " && QAAS_HOME=state " +
                          (programs_ / "qaas").string() + " run --out ../out";
  ASSERT_TRUE(Shell("cp * ../user").ok());
  const std::string sbatch = "sbatch --wait -w n2 -o " + In("job.log").string();
  EXPECT_TRUE(OnHost("ctl", sbatch + " --wrap '" + job + "'").ok()) << ReadFile(In("job.log"));
  EXPECT_EQ(ReadReport().campaign().machine().host(), "n2");

  EXPECT_FALSE(
      OnHost("ctl", sbatch + " -t 1 --wrap '" + job + " --set \"run.prepare=sleep 24\"'").ok());
  EXPECT_THAT(ReadFile(In("job.log")), HasSubstr("Stopped, as its Slurm job had"));
  EXPECT_THAT(Jobs("%T"), ElementsAre("COMPLETED", "FAILED"));
}

class SlurmService : public Slurm {
 protected:
  void SetUp() override {
    fs::create_directory(home_);
    Slurm::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    as_user_.clear();
    environment_["QAAS_ACCESS"] = home_ / "admin.access";
    listen_ = "0.0.0.0:7070";
  }

  Command ControllerCommand() const override {
    Command command = Cluster::ControllerCommand();
    command.arguments.front() = programs_ / "qaas-controller";
    // Without a process namespace of its own, so that our signals reach it.
    const std::string host = Split(ReadFile(In("slurm/run/ctl.id")), ' ').at(0);
    command.arguments.insert(command.arguments.begin(),
                             {"nsenter", "-t", host, "-n", "-u", "unshare", "-m", "sh", "-c",
                              R"(mount --bind "$0" /etc/hosts && exec "$@")", In("slurm/hosts")});
    return command;
  }

  void StartWithPool(const std::string& keys) {
    StartController(
        "slurm:\n  submit_as: setpriv --reuid={user} --regid=nogroup --clear-groups\n"
        "  pools: {small: " +
        keys + "}\n");
    listen_ = "0.0.0.0:7070";
  }
};

TEST_F(SlurmService, AJobIsItsOwnersAloneOutlivesACrashOfTheControllerAndIsGivenBack) {
  StartWithPool("{partition: test, time: 30m, labels: {cpu: any}}");
  const fs::path ann = AddUser("ann", "nobody");
  WriteCampaign("nodes: {labels: {cpu: any}}\n", 12);
  const std::string id = Submit({"--access", ann});
  AwaitRuns(4);
  EXPECT_THAT(Jobs("%u %l", "RUNNING"), ElementsAre("nobody 30:00"));
  EXPECT_THAT(Qaas({"nodes"}).out, AllOf(HasSubstr("ann/n1:1"), HasSubstr("cpu=any")));

  const std::string stolen = In("stolen.access");
  ASSERT_TRUE(OnHost("n1", "cp $(pgrep -ax qaas-agent | grep -o '[^ ]*/access') " + stolen).ok());
  const std::string agent = (programs_ / "qaas-agent").string() + " --access " + stolen +
                            " --home " + In("thief").string();
  EXPECT_THAT(OnHost("n2", agent).err, HasSubstr("for Slurm's job 1 alone"));

  Stop("controller", SIGKILL);
  StartController();
  Finish(id);
  EXPECT_TRUE(AllJobsHaveEnded());
  EXPECT_THAT(Jobs(), SizeIs(1));
  EXPECT_THAT(OnHost("n2", agent).err, HasSubstr("does not know this token"));
  EXPECT_THAT(Qaas({"nodes"}).out, Not(HasSubstr("ann/")));
}

}  // namespace
}  // namespace qaas
