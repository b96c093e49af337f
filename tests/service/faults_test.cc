#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include <csignal>
#include <random>
#include <thread>

#include "common/rpc/blob_transfer.h"
#include "proto/service.grpc.pb.h"
#include "tests/service/cluster.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;

class Faults : public Cluster {
 protected:
  void TearDown() override {
    Cluster::TearDown();
    if (!small_disk_.empty()) umount2(small_disk_.c_str(), MNT_DETACH);
  }

  // In a mount namespace of this process's own.
  bool MountSmallDisk(const fs::path& folder) {
    fs::create_directories(folder);
    if (unshare(CLONE_NEWNS) != 0 || mount("", "/", "", MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("small", folder.c_str(), "tmpfs", 0, "size=48m") != 0) {
      return false;
    }
    small_disk_ = folder;
    return true;
  }

  void FillSmallDisk() const { Shell("cat /dev/zero >" + (small_disk_ / "filler").string()); }

  void AwaitWaiting(const std::string& reason) const {
    EXPECT_TRUE(Eventually([&] { return MatchesAny({reason}, Queue().campaigns(0).waiting()); }))
        << Qaas({"queue"}).out;
  }

  // Runs a campaign into its race, and leaves its node drained.
  std::string HoldInRace() {
    StartController("lease: 4s\nattempts: 20");
    StartAgent("n1");
    WriteCampaign();
    std::string id = Submit();
    AwaitRuns(5);
    Qaas({"drain", "n1"});
    AwaitWaiting("*drained*");
    EXPECT_TRUE(Eventually([&] { return Queue().campaigns(0).running_tasks() == 0; }));
    return id;
  }

  static void Damage(const fs::path& folder, const std::string& holding) {
    int count = 0;
    for (const fs::directory_entry& blob : fs::directory_iterator(folder)) {
      const std::string listing = Capture({.arguments = {"tar", "--zstd", "-tf", blob.path()}}).out;
      if (!Contains(Split(listing, '\n'), holding)) continue;
      ASSERT_EQ(pwrite(Open(blob, O_WRONLY).get(), "rot", 3, 40), 3);
      ++count;
    }
    EXPECT_GT(count, 0);
  }

  fs::path small_disk_;
};

class Kills : public Faults, public testing::WithParamInterface<int> {};

TEST_P(Kills, OfControllerAndAgentsAtAnyMomentLoseNothing) {
  StartController("attempts: 100\nlease: 10s");
  for (const char* name : {"n1", "n2"}) StartAgent(name);
  WriteCampaign();
  const Strings ids = {Submit(), Submit()};
  const Descriptor printed = Open(In("wait.log"), O_WRONLY | O_CREAT);
  Command command = QaasCommand({"wait", ids[1], "--out", In("followed")});
  command.descriptors = {{1, printed.get()}, {2, printed.get()}};
  Subprocess follower(command);
  ASSERT_TRUE(Logs("wait", "Campaign"));

  std::mt19937 random(GetParam());
  for (int kills = 0; kills < 14; ++kills) {
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 700));
    const std::string victim = Strings{"controller", "controller", "n1", "n2"}[random() % 4];
    Stop(victim, SIGKILL);
    if (victim == "controller") {
      StartController();
    } else {
      StartAgent(victim);
    }
  }
  EXPECT_EQ(follower.Wait(), 0);
  // Counted once both have ended.
  const auto stored = Finish(ids[0]).campaign().run_count() + Finish(ids[1]).campaign().run_count();
  EXPECT_LE(stored, Count("runs"));
}

INSTANTIATE_TEST_SUITE_P(Seeded, Kills, testing::Values(1, 2));

TEST_F(Faults, AKilledControllerCostsNotEvenTheRoundInHand) {
  StartController();
  StartAgent("n1");
  WriteCampaign();
  const std::string id = Submit();
  for (const int runs : {1, 6}) {
    AwaitRuns(runs);
    Stop("controller", SIGKILL);
    StartController();
  }
  const pb::Report report = Finish(id);
  EXPECT_EQ(report.campaign().run_count(), Count("runs"));
  EXPECT_EQ(Count("builds"), 2);
}

TEST_F(Faults, AWaitingCommandConnectsAgainByItself) {
  StartController();
  WriteCampaign();
  Command command = QaasCommand({"wait", Submit()});
  // Without gRPC's last resort, which takes many seconds.
  command.environment["GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS"] = "0";
  const Descriptor log = Open(In("wait.log"), O_WRONLY | O_CREAT);
  command.descriptors = {{1, log.get()}, {2, log.get()}};
  Subprocess waiting(command);
  ASSERT_TRUE(Logs("wait", "no agent"));
  Stop("controller", SIGKILL);
  ASSERT_TRUE(Logs("wait", "refused"));
  StartController();
  StartAgent("n1");
  ASSERT_TRUE(waiting.WaitFor(std::chrono::minutes(2)));
  EXPECT_EQ(waiting.Wait(), 0);
}

TEST_F(Faults, AnAgentThatIsKilledOrStoppedLeavesNoProcessAndItsTaskMovesOn) {
  StartController("lease: 3s\nattempts: 20");
  StartAgent("n1");
  WriteEndlessCampaign();
  Submit();
  AwaitRuns(1);
  Stop("n1", SIGKILL);
  EXPECT_TRUE(Eventually([&] { return Processes("sleep").empty(); }));
  StartAgent("n2");
  AwaitRuns(2);
  EXPECT_THAT(LogOf("controller"), HasSubstr("the node n1 went silent"));
  EXPECT_EQ(Stop("n2", SIGTERM), 0);
  EXPECT_THAT(Processes("sleep"), IsEmpty());
  EXPECT_EQ(Queue().campaigns(0).running_tasks(), 0);
  EXPECT_THAT(LogOf("controller"), HasSubstr(R"("event":"node_left","node":"n2")"));
}

TEST_F(Faults, TheLateResultOfAnAgentPausedPastItsLeaseDoesNotCount) {
  StartController("lease: 3s\nattempts: 20");
  StartAgent("n1");
  WriteCampaign();
  const fs::path gate = In("gate");
  const std::string id = Submit({"--set", "run.command=until [ -e " + gate.string() +
                                              " ]; do sleep 0.05; done; {executable}"});
  AwaitRuns(1);
  Signal("n1", SIGSTOP);
  Put(gate, "");
  StartAgent("n2");
  AwaitRuns(3);
  Signal("n1", SIGCONT);
  const pb::Report report = Finish(id);
  EXPECT_LT(report.campaign().run_count(), Count("runs"));
  EXPECT_THAT(LogOf("controller"),
              HasSubstr(R"("task":"baseline/1","cause":"the node n1 went silent")"));
  EXPECT_TRUE(Eventually([&] { return MatchesAny({"*n1 *idle*n2*"}, Qaas({"nodes"}).out); }));
}

TEST_F(Faults, APausedControllerEvictsNobody) {
  StartController("lease: 6s");
  StartAgent("n1");
  WriteEndlessCampaign();
  Submit();
  AwaitRuns(1);
  Signal("controller", SIGSTOP);
  // Which it says only after a whole lease of silence.
  ASSERT_TRUE(Logs("n1", "not_connected"));
  Signal("controller", SIGCONT);
  std::this_thread::sleep_for(8s);
  EXPECT_THAT(LogOf("controller"), AllOf(Not(HasSubstr("expired")), Not(HasSubstr("task_lost"))));
  EXPECT_EQ(Queue().campaigns(0).running_tasks(), 1);
  EXPECT_EQ(Count("runs"), 1);
}

TEST_F(Faults, APartitionBetweenNetworkNamespacesHeals) {
  if (unshare(CLONE_NEWNET) != 0) GTEST_SKIP() << "no right to make a network namespace";
  Subprocess far({.arguments = {"unshare", "--net", "sleep", "600"}, .environment = environment_});
  const std::string pid = std::to_string(far.pid());
  ASSERT_TRUE(Eventually([&] { return ReadFile("/proc/" + pid + "/comm") == "sleep\n"; }));
  const Captured wired = Shell(
      "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && ip link add near type veth peer far "
      "netns " +
      pid + " && ip addr add 10.9.0.1/24 dev near && ip link set near up && nsenter -n -t " + pid +
      " sh -c 'ip addr add 10.9.0.2/24 dev far && ip link set far up'");
  const auto set_cable = [&](const std::string& state) {
    EXPECT_TRUE(Shell("PATH=$PATH:/usr/sbin:/sbin; ip link set near " + state).ok());
  };
  if (wired.ok()) {
    listen_ = "10.9.0.1:0";
    StartController("lease: 3s\nattempts: 20");
    StartAgent("far", {.wrapper = {"nsenter", "-n", "-t", pid}});
  }
  far.Signal(SIGKILL);
  far.Wait();
  if (!wired.ok()) GTEST_SKIP() << "no veth pair: " << wired.err;

  WriteCampaign();
  const std::string id = Submit();
  AwaitRuns(5);
  set_cable("down");
  EXPECT_TRUE(Logs("controller", "node_expired"));
  EXPECT_TRUE(Logs("far", "not_connected"));
  AwaitWaiting("*far, is offline*");
  set_cable("up");
  Finish(id);
  EXPECT_EQ(Count("builds"), 2);
}

TEST_F(Faults, ACutOrAlteredUploadLeavesNothingAndOneThatWasNeverUsedIsCollected) {
  StartController("retention: {uploads: 3s}\nlimits: {disk: 3MiB}");
  const Peer admin(ReadAccessFile(home_ / "admin.access"));
  const fs::path file = Put(In("file"), std::string(2 << 20, 'x'));
  const fs::path blobs = home_ / "controller/blobs";
  pb::Chunk chunk;
  chunk.mutable_id()->set_digest(DigestOfFile(file));
  chunk.set_total_bytes(2 << 20);
  for (const bool altered : {false, true}) {
    const auto call = admin.NewCall();
    pb::Empty reply;
    const auto writer = pb::Blobs::Stub(admin.channel()).Upload(call.get(), &reply);
    chunk.set_data(altered ? std::string(2 << 20, 'y') : std::string(1 << 20, 'x'));
    writer->Write(chunk);
    ASSERT_TRUE(Eventually(
        [&] { return fs::exists(blobs / "drafts") && !fs::is_empty(blobs / "drafts"); }));
    if (!altered) call->TryCancel();
    writer->WritesDone();
    EXPECT_FALSE(writer->Finish().ok());
    EXPECT_TRUE(Eventually([&] { return fs::is_empty(blobs / "drafts"); }));
    EXPECT_FALSE(fs::exists(blobs / chunk.id().digest()));
    Queue();
  }
  // Neither still counts against the limit.
  Upload(admin, *admin.NewCall(), Open(file, O_RDONLY), chunk.id());
  EXPECT_TRUE(Eventually([&] { return !fs::exists(blobs / chunk.id().digest()); }));
}

TEST_F(Faults, ABlobDamagedOnANodeIsFetchedAgain) {
  const std::string id = HoldInRace();
  Damage(InScratch("blobs").at(0), "tree/sleeper");
  RemoveTree(InScratch("unpacked").at(0));
  Qaas({"undrain", "n1"});
  Finish(id);
  EXPECT_THAT(LogOf("n1"), HasSubstr("blob_damaged"));
  EXPECT_EQ(Count("builds"), 2);
}

TEST_F(Faults, ABlobDamagedOnTheControllerComesBackFromANode) {
  const std::string id = HoldInRace();
  Damage(home_ / "controller/blobs", "tree/sleeper");
  StartAgent("n2");
  Finish(id);
  EXPECT_THAT(LogOf("n1"), HasSubstr("copy_sent"));
  EXPECT_EQ(Count("builds"), 2);
}

TEST_F(Faults, ABuildOfWhichNoCopyIsLeftIsMadeAgain) {
  const std::string id = HoldInRace();
  Stop("n1", SIGTERM);
  Damage(home_ / "controller/blobs", "tree/sleeper");
  StartAgent("n2");
  Finish(id);
  EXPECT_GE(Count("builds"), 4);

  Stop("n2", SIGTERM);
  Damage(home_ / "controller/blobs", "tree/sleeper");
  EXPECT_THAT(Qaas({"report", id, "--out", In("out")}).err, HasSubstr("best/ has no program"));
  EXPECT_TRUE(fs::exists(In("out/report.html")));
}

TEST_F(Faults, ASourceOfWhichNoCopyIsLeftIsNamedAndCanBeSubmittedAgain) {
  StartController("lease: 4s\nattempts: 20");
  WriteCampaign();
  const std::string id = Submit();
  Damage(home_ / "controller/blobs", "sleeper.c");
  StartAgent("n1");
  EXPECT_THAT(Qaas({"wait", id}).err, HasSubstr("the source, an input or a reference, is damaged"));
  Finish(Submit());
}

TEST_F(Faults, AFullDiskHoldsTheControllerUpAndLosesNothing) {
  if (!MountSmallDisk(home_)) GTEST_SKIP() << "no right to mount";
  StartController("reserve: 4MiB");
  StartAgent("n1");
  WriteCampaign();
  const std::string id = Submit();
  for (const int runs : {1, 6}) {
    AwaitRuns(runs);
    FillSmallDisk();
    AwaitWaiting("*disk*full*");
    if (runs > 1) {
      Stop("controller", SIGKILL);
      StartController();
    }
    EXPECT_THAT(Qaas({"list"}).out, HasSubstr(id));
    fs::remove(small_disk_ / "filler");
  }
  const pb::Report report = Finish(id);
  EXPECT_EQ(report.campaign().run_count(), Count("runs"));
}

TEST_F(Faults, AFullDiskOnANodeIsBlamedOnNoVariant) {
  if (!MountSmallDisk(In("scratch"))) GTEST_SKIP() << "no right to mount";
  StartController("lease: 8s\nattempts: 20");
  StartAgent("n1", {"reserve: 8MiB"});
  WriteCampaign();
  const std::string id = Submit();
  AwaitRuns(2);
  FillSmallDisk();
  AwaitWaiting("*n1, is in trouble*");
  EXPECT_THAT(Qaas({"nodes"}).out, HasSubstr("nearly full"));
  fs::remove(small_disk_ / "filler");
  Finish(id);
}

TEST_F(Faults, ADiskThatWasFullForAMomentFailsNoVariantButOneThatFillsItDoes) {
  if (!MountSmallDisk(In("scratch"))) GTEST_SKIP() << "no right to mount";
  StartController();
  StartAgent("n1", {"reserve: 4MiB"});
  WriteCampaign();
  Write("build.sh", "if [ $1 = hog ] || { [ $1 = quick ] && mkdir " + In("once").string() +
                        "; }; then cat /dev/zero >filler || exit; fi\n");
  const pb::Report report = Finish(Submit(
      {"--set", "build.command=sh build.sh ${NAME:-orig} && {cc} -DMS=150 sleeper.c -o sleeper",
       "--set",
       "variants=[{name: quick, add_flags: -UMS -DMS=20, env: {NAME: quick}}, {name: hog, "
       "add_flags: -O1, env: {NAME: hog}}]"}));
  EXPECT_TRUE(fs::exists(In("once")));
  EXPECT_EQ(VariantOf(report, "hog").status(), pb::VariantReport::BUILD_FAILED);
}

TEST_F(Faults, ATaskThatKeepsKillingItsNodesFailsWithThatReason) {
  StartController();
  WriteCampaign();
  const std::string id =
      Submit({"--set", "run.prepare=echo >>" + In("runs").string() + "; sleep 905"});
  for (int deaths = 1; deaths <= 3; ++deaths) {
    StartAgent("n1");
    AwaitRuns(deaths);
    Stop("n1", SIGKILL);
    Stop("controller", SIGKILL);
    StartController();
  }
  StartAgent("n1");
  const Captured waited = Qaas({"wait", id});
  EXPECT_EQ(waited.exit_code, 3);
  EXPECT_THAT(waited.err, AllOf(HasSubstr("lost 3 times"), HasSubstr("the agent on n1 died")));
}

TEST_F(Faults, ASecondDaemonOnTheSameHomePortOrNameIsRefused) {
  StartController();
  StartAgent("n1");
  EXPECT_THAT(Capture(ControllerCommand()).err, HasSubstr("another controller, on the host"));
  Command same_port = ControllerCommand();
  same_port.arguments[2] = In("second");
  EXPECT_THAT(Capture(same_port).err, HasSubstr("cannot listen on " + listen_));
  Command twin = AgentCommand("n1", {});
  EXPECT_THAT(Capture(twin).err, HasSubstr("another agent has the home"));
  std::ranges::replace(twin.arguments, In("agents/n1").string(), In("agents/twin").string());
  EXPECT_THAT(Capture(twin).err, HasSubstr("another agent is connected as n1"));
  EXPECT_THAT(Qaas({"nodes"}).out, HasSubstr("idle"));
}

TEST_F(Faults, ADamagedOrMissingStoreIsNamedAndTheHomeLeftAsItIs) {
  StartController();
  WriteCampaign();
  Submit();
  Stop("controller", SIGTERM);
  const fs::path store = home_ / "controller/store.sqlite";
  std::string damaged = ReadFile(store);
  Put(store, damaged.replace(8192, 8192, 8192, 'x'));
  const auto state = [&] {
    return Shell("find ../controller -type f -size +0 | sort | xargs cksum").out;
  };
  for (const char* cause : {" is damaged", " is missing"}) {
    const std::string before = state();
    const Captured started = Capture(ControllerCommand());
    EXPECT_EQ(started.exit_code, 1);
    EXPECT_THAT(started.err, HasSubstr(store.string() + cause));
    EXPECT_EQ(state(), before);
    fs::remove(store);
  }
}

}  // namespace
}  // namespace qaas
