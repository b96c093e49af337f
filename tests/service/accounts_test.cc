// An agent that is root, and users with Unix accounts of their own.
#include <unistd.h>

#include <csignal>

#include "agent/connection/scratch.h"
#include "common/account.h"
#include "tests/service/cluster.h"

namespace qaas {
namespace {

class Accounts : public Cluster {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can run tasks as other accounts";
    InstallForOthers();
    ASSERT_TRUE(Shell("cd .. && mkdir agents && chmod 777 agents scratch").ok());
    StartController();
    ann_ = AddUser("ann", "nobody");
    eve_ = AddUser("eve", "daemon");
  }

  // What `script` prints, as the build of a campaign of eve's.
  std::string AsEve(const std::string& script) {
    Write("script.sh", script);
    Write("qaas.yaml",
          "build: {command: '. ./script.sh; false', executable: none}\ncheck: exit-code\n"
          "variants: orig\n");
    const std::string id = Submit({"--access", eve_});
    const Captured waited = As(eve_, {"wait", id});
    return As(eve_, {"logs", id}).out + waited.err;
  }

  // The nearest qaas-task above the shell, as $task.
  static constexpr const char* kFindTask =
      "task=$$; until [ $(cat /proc/$task/comm) = qaas-task ]; do "
      "task=$(cut -d' ' -f4 /proc/$task/stat); done\n";

  fs::path ann_;
  fs::path eve_;
};

TEST_F(Accounts, ATaskReachesNeitherTheAgentsCredentialsNorAnothersFiles) {
  // qaas-task hands its own environment to this, which runs as the user.
  const fs::path analyzer = In("installed/libexec/qaas/qaas-analyze");
  fs::rename(analyzer, In("installed/libexec/qaas/real"));
  Put(analyzer, "#!/bin/sh\nenv >>" + In("seen").string() + "\nexec " +
                    In("installed/libexec/qaas/real").string() + " \"$@\"\n");
  fs::permissions(analyzer, fs::perms(0755));
  fs::permissions(Put(In("seen"), ""), fs::perms(0666));
  StartAgent("n1", {.environment = {{"ROOT_SECRET", "hunter2"}, {"SLURM_JWT", "hunter2"}}});
  WriteCampaign();
  const std::string id = Submit({"--access", ann_, "--set", "profile=best"});
  EXPECT_GT(Finish(id).profiles(0).metrics().ByteSizeLong(), 0);
  EXPECT_THAT(ReadFile(In("seen")), AllOf(HasSubstr("PATH="), Not(HasSubstr("hunter2"))));
  EXPECT_FALSE(fs::exists(In("out/best/sleeper")));
  const fs::path anns = InScratch("blobs").at(0);
  const std::string blob = fs::directory_iterator(anns)->path();
  const std::string agent = "/proc/" + std::to_string(daemons_.at("n1").pid());

  std::string script = kFindTask + std::string("id; env; cat /proc/$task/environ\n");
  const Strings targets = {home_ / "agent.access", home_ / "controller/store.sqlite",
                           In("agents/n1/lock"),   agent + "/environ",
                           agent + "/fd/3",        blob};
  for (const std::string& target : targets) script += "cat " + target + "\n";
  const std::string log =
      AsEve(script + "ls " + anns.parent_path().string() + "/tasks " + anns.string() + "\n");
  EXPECT_THAT(
      log, AllOf(HasSubstr("(daemon) groups=1(daemon)\n"), HasSubstr("USER=daemon"),
                 Not(HasSubstr("hunter2")), Not(HasSubstr("qaas_")),
                 HasSubstr("/tasks': Permission denied"), HasSubstr("/blobs': Permission denied")));
  for (const std::string& target : targets)
    EXPECT_THAT(log, HasSubstr(target + ": Permission denied"));
}

TEST_F(Accounts, ALinkThatATaskLeavesMakesRootRemoveNothing) {
  StartAgent("n1");
  const fs::path kept = Put(In("roots/file"), "root's own");
  EXPECT_THAT(AsEve(kFindTask + std::string("ln -s ") + In("roots").string() +
                    " ../folder\nkill -KILL $task; sleep 9\n"),
              HasSubstr("was lost 3 times"));
  EXPECT_EQ(ReadFile(kept), "root's own");
  EXPECT_TRUE(fs::is_empty(InScratch("tasks").at(0)));
}

TEST_F(Accounts, RootReadsOnlyPlainFilesOfTheAccountInItsFolders) {
  const uid_t nobody = FindAccount("nobody")->uid;
  const AccountFolder folder(In("theirs"), nobody);
  folder.Give(Put(In("draft"), "given"), "plain");
  fs::create_symlink(folder.path() / "plain", folder.path() / "link");
  fs::create_hard_link(home_ / "agent.access", folder.path() / "hard");
  ASSERT_TRUE(Shell("cd ../theirs && mkfifo pipe && chown -h nobody pipe link").ok());
  EXPECT_EQ(ReadAll(folder.OpenFile("plain")), "given");
  for (const char* name : {"link", "hard", "pipe"}) EXPECT_FALSE(folder.OpenFile(name)) << name;
}

TEST_F(Accounts, AFolderThatAnotherAccountPlantedStopsNoAgent) {
  StartAgent("n1");
  const fs::path scratch = fs::directory_iterator(In("scratch"))->path();
  Stop("n1", SIGTERM);
  fs::create_directory(scratch);
  ASSERT_EQ(chown(scratch.c_str(), FindAccount("daemon")->uid, -1), 0);
  StartAgent("n1");
  EXPECT_THAT(AsEve("id"), HasSubstr("(daemon)"));
}

TEST_F(Accounts, ATaskThatKillsItsKeepersLeavesNoProcess) {
  StartAgent("n1");
  const fs::path pids = Put(In("pids"), "");
  fs::permissions(pids, fs::perms(0666));
  AsEve(kFindTask + std::string("setsid sleep 903 & echo $! >>") + pids.string() +
        "\nkill -STOP $task $PPID; kill -KILL $PPID $task; sleep 904\n");
  ASSERT_THAT(Split(ReadFile(pids), '\n'), Not(IsEmpty()));
  for (const std::string& pid : Split(ReadFile(pids), '\n'))
    EXPECT_FALSE(fs::exists("/proc/" + pid));
}

TEST_F(Accounts, AnOrdinaryAgentRunsOnlyItsOwnAccountsCampaigns) {
  const fs::path access = Put(In("nobodys.access"), ReadFile(home_ / "agent.access"));
  ASSERT_EQ(chown(access.c_str(), FindAccount("nobody")->uid, -1), 0);
  StartAgent("n1", {.wrapper = {"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"},
                    .access = access});
  WriteCampaign();
  Submit();
  Submit({"--access", eve_});
  Finish(Submit({"--access", ann_}));
  const pb::Queue queue = Queue();
  ASSERT_EQ(queue.campaigns_size(), 2);
  EXPECT_THAT(queue.campaigns(0).waiting(), HasSubstr("no agent serves admin"));
  EXPECT_THAT(queue.campaigns(1).waiting(), HasSubstr("no agent serves eve"));
}

TEST_F(Accounts, AnAccountThatIsMissingOrOwnsTheAgentsAccessFileGetsNoTask) {
  StartAgent("n1");
  WriteCampaign();
  EXPECT_THAT(As(AddUser("ghost", "no-such-account"), {"run"}).err,
              HasSubstr("there is no Unix account no-such-account"));
  EXPECT_THAT(Qaas({"nodes"}).out, HasSubstr("turned its last task down: there is no Unix"));
  ASSERT_EQ(chown((home_ / "agent.access").c_str(), FindAccount("daemon")->uid, -1), 0);
  EXPECT_THAT(As(eve_, {"run"}).err, HasSubstr("owns the agent's access file"));
  EXPECT_EQ(Count("builds"), 0);
}

}  // namespace
}  // namespace qaas
