#include <fcntl.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/datagram_protocol.hpp>
#include <csignal>
#include <future>

#include "common/installation.h"
#include "tests/service/cluster.h"

namespace qaas {
namespace {

using testing::ContainsRegex;

class Service : public Cluster {
 protected:
  // The health service's messages have the same form as these.
  static bool IsServing(const Access& access) {
    const Peer peer(access);
    grpc::ClientContext call;
    const pb::Empty request;
    pb::Welcome reply;
    std::promise<bool> answered;
    grpc::TemplatedGenericStub<pb::Empty, pb::Welcome>(peer.channel())
        .UnaryCall(&call, "/grpc.health.v1.Health/Check", {}, &request, &reply,
                   [&](const grpc::Status& status) { answered.set_value(status.ok()); });
    return answered.get_future().get() && reply.client() == 1;
  }

  Subprocess Begin(const Strings& arguments) const {
    const Descriptor log = Open(In("printed"), O_WRONLY | O_CREAT | O_TRUNC);
    Command command = QaasCommand(arguments);
    command.descriptors = {{1, log.get()}, {2, log.get()}};
    return Subprocess(command);
  }

  std::size_t StoredBlobs() const {
    return std::ranges::count_if(fs::directory_iterator(home_ / "controller/blobs"),
                                 [](const auto& entry) { return entry.is_regular_file(); });
  }
};

TEST_F(Service, ACampaignWaitsWithItsReasonAndThenSpreadsOverTheNodes) {
  StartController();
  WriteCampaign("nodes: {labels: {rack: 7}}\npriority: 3\n", 9);
  const std::string id = Submit();
  EXPECT_THAT(Qaas({"queue"}).out,
              ContainsRegex(id + " +admin +queued +3 .*no agent has connected"));
  StartAgent("elsewhere");
  EXPECT_EQ(Queue().campaigns(0).waiting(), "no node has the labels rack=7");
  EXPECT_TRUE(Qaas({"priority", id, "-5"}).ok());
  EXPECT_EQ(Queue().campaigns(0).admin_priority(), -5);
  Stop("elsewhere", SIGTERM);

  for (const char* name : {"n1", "n2"}) StartAgent(name, {"labels: {rack: 7}"});
  EXPECT_THAT(Qaas({"nodes"}).out, AllOf(ContainsRegex("elsewhere +offline"),
                                         ContainsRegex("n2 .* rack=7 .*gcc [0-9]")));
  EXPECT_TRUE(Qaas({"cancel", id}).ok());
  EXPECT_EQ(Qaas({"wait", id}).exit_code, 3);

  const std::string second = Submit();
  const pb::Report report = Finish(second);
  std::set<std::string> nodes;
  const pb::VariantReport quick = VariantOf(report, "quick");
  for (const auto& run : quick.runs()) nodes.insert(run.node());
  EXPECT_THAT(nodes, ElementsAre("n1", "n2"));
  EXPECT_TRUE(fs::exists(In("out/best/sleeper")));
  EXPECT_THAT(Qaas({"logs", second, "quick"}).out, HasSubstr("sleeper.c"));
  EXPECT_THAT(Qaas({"plan"}).out, HasSubstr("quick"));
  EXPECT_THAT(Qaas({"doctor", "--node", "n3"}).err, HasSubstr("name=n3"));
}

TEST_F(Service, BothDaemonsLogJsonTellTheirHealthAndLeaveNothing) {
  listen_ = "";
  const fs::path configs = fs::path(QAAS_SOURCE_DIR) / "configs";
  StartController(ReadFile(configs / "controller.yaml"));
  StartAgent("n1", {ReadFile(configs / "agent.yaml")});
  const Access agent{"unix:" + In("agents/n1/health.socket").string()};
  EXPECT_TRUE(IsServing(ReadAccessFile(home_ / "admin.access")));
  EXPECT_TRUE(IsServing(agent));
  for (const char* secret : {"admin.access", "agent.access", "controller/tls.key"})
    EXPECT_EQ(fs::status(home_ / secret).permissions(), fs::perms(0600));
  WriteCampaign();
  EXPECT_EQ(Verdict().verdict().best(), "quick");
  EXPECT_TRUE(Eventually([&] { return fs::is_empty(InScratch("tasks").at(0)); }));

  const std::string token = ReadAccessFile(home_ / "agent.access").token;
  EXPECT_EQ(Stop("controller", SIGTERM), 0);
  EXPECT_TRUE(Eventually([&] { return !IsServing(agent); }));
  EXPECT_EQ(Stop("n1", SIGINT), 0);
  EXPECT_TRUE(fs::is_empty(In("scratch")));
  for (const std::string& line : Split(LogOf("controller") + LogOf("n1"), '\n')) {
    google::protobuf::Struct entry;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(line, &entry).ok()) << line;
    EXPECT_THAT(line, AllOf(HasSubstr(R"("event":)"), Not(HasSubstr(token))));
  }
}

TEST_F(Service, EveryCommentedSettingWorksAsItIsWritten) {
  const auto uncommented = [](const char* file, const Strings& except) {
    std::string settings;
    bool skipping = false;
    for (const std::string& line : Split(ReadFile(fs::path(QAAS_SOURCE_DIR) / file), '\n')) {
      if (MatchesAny({"#[a-z]*"}, line)) skipping = MatchesAny(except, line);
      if (!skipping && MatchesAny({"#[a-z]*", "#  *"}, line)) settings += line.substr(1) + "\n";
    }
    EXPECT_THAT(settings, HasSubstr("reserve:"));
    return settings;
  };
  StartController(uncommented("configs/controller.yaml", {"#address*", "#dashboard*", "#tls*"}));
  StartAgent("n1", {uncommented("configs/agent.yaml", {"#scratch*"})});
  EXPECT_THAT(Qaas({"nodes"}).out, ContainsRegex("n1 +idle"));
  Stop("controller", SIGTERM);
  StartController(ReadFile(fs::path(QAAS_SOURCE_DIR) / "deploy/slurm/controller.yaml"));
  WriteCampaign("nodes: {pool: debugg}\n");
  EXPECT_THAT(Qaas({"submit"}).err, HasSubstr("did you mean 'debug'"));
}

TEST_F(Service, ABadSettingIsNamedWithItsLine) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"\nlimit: {nodes: 2}", ":2: unknown key 'limit'; did you mean 'limits'"},
           {"limits: {disk: 100}", "limits.disk: expected a size"},
           {"lease: 10ms", "from 1s to 1h"},
           {"dashboard: 7071", "expected HOST:PORT"},
           {"tls: {certificate: controller.yaml, key: controller.yaml}", "not in PEM form"}}) {
    Put(In("controller.yaml"), text);
    const Captured started = Capture(ControllerCommand());
    EXPECT_EQ(started.exit_code, 2);
    EXPECT_THAT(started.err, HasSubstr(cause));
  }
  EXPECT_THAT(Capture(AgentCommand("n1", {"labels: {class: x}"})).err, HasSubstr("n1.yaml:1"));
}

TEST_F(Service, ASitesOwnCertificateIsUsedAndOneThatCallersWouldRejectIsRefused) {
  ASSERT_TRUE(Shell("cd .. && new='openssl req -x509 -newkey rsa:2048 -nodes -days 2' && "
                    "$new -subj /CN=site -keyout ca.key -out ca.crt && cat ca.key ca.crt >both && "
                    "$new -subj /CN=qaas -keyout site.key -out site.crt -CA ca.crt -CAkey ca.key "
                    "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE")
                  .ok());
  Put(In("controller.yaml"), "tls: {certificate: site.crt, key: site.key}");
  EXPECT_THAT(Capture(ControllerCommand()).err, HasSubstr("callers would not trust"));
  StartController("tls: {certificate: site.crt, key: site.key, ca: both}");
  StartAgent("n1");
  const fs::path ann = AddUser("ann");
  EXPECT_TRUE(As(ann, {"queue"}).ok());
  EXPECT_EQ(ReadAccessFile(ann).authority, ReadFile(In("ca.crt")));
}

TEST_F(Service, ADrainedNodeFinishesItsTaskAndStaysDrainedOverRestarts) {
  StartController();
  StartAgent("n1");
  WriteCampaign();
  const std::string id = Submit();
  AwaitRuns(3);
  EXPECT_EQ(Qaas({"drain", "n2"}).exit_code, 2);
  EXPECT_TRUE(Qaas({"drain", "n1"}).ok());
  EXPECT_TRUE(Eventually([&] { return Queue().campaigns(0).running_tasks() == 0; }));
  for (const char* daemon : {"n1", "controller"}) EXPECT_EQ(Stop(daemon, SIGTERM), 0);
  StartController();
  StartAgent("n1");
  EXPECT_THAT(Queue().campaigns(0).waiting(), HasSubstr("n1, is drained"));
  EXPECT_TRUE(Qaas({"undrain", "n1"}).ok());
  const pb::Report report = Finish(id);
  EXPECT_EQ(report.campaign().run_count(), Count("runs"));
}

TEST_F(Service, CtrlCStopsARunButOnlyLeavesAWait) {
  StartController();
  StartAgent("n1");
  WriteEndlessCampaign();
  Subprocess run = Begin({"run"});
  AwaitRuns(1);
  const std::string id = OnlyId();
  Subprocess wait = Begin({"wait", id});
  ASSERT_TRUE(
      Eventually([&] { return ReadFile(In("printed")).find("] baseline") != std::string::npos; }));
  wait.Signal(SIGINT);
  EXPECT_EQ(wait.Wait(), 130);
  EXPECT_EQ(Queue().campaigns(0).running_tasks(), 1);
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait(), 130);
  EXPECT_THAT(Qaas({"list"}).out, HasSubstr("stopped"));
  EXPECT_TRUE(Eventually([&] { return Processes("sleep").empty(); }));
}

TEST_F(Service, SubmitQueuesNoneIfOneFileIsBadAndWaitExitsAsRunWould) {
  StartController();
  StartAgent("n1");
  WriteCampaign();
  EXPECT_EQ(Qaas({"submit", "qaas.yaml", Write("bad.yaml", "build: 1")}).exit_code, 2);
  EXPECT_EQ(Qaas({"list"}).out, "");
  EXPECT_EQ(
      Qaas({"wait", Submit({"--set", "variants=quick", "--set", "baseline=gcc_O9"})}).exit_code, 2);
  EXPECT_EQ(Qaas({"wait", Submit({"--set", "run.command={executable}; false"})}).exit_code, 3);
}

TEST_F(Service, WithoutAccessACampaignRunsWhileItIsWaitedFor) {
  environment_.erase("QAAS_ACCESS");
  WriteCampaign();
  const std::string id = Submit();
  EXPECT_EQ(Count("builds"), 0);
  Finish(id);
  EXPECT_THAT(Qaas({"user", "add", "ann"}).err, HasSubstr("for a shared controller"));
  EXPECT_THAT(Qaas({"run", "--set", "nodes.labels.rack=7"}).err, HasSubstr("labels rack=7"));
}

TEST_F(Service, ACompilerThatOnlyOneNodeHasIsUsedThere) {
  StartController();
  StartAgent("plain");
  Put(In("tools/rare-cc"), "#!/bin/sh\nexec gcc \"$@\"\n");
  StartAgent("rich",
             {.environment = {{"PATH", environment_["PATH"] + ":" + In("tools").string()}}});
  WriteCampaign();
  Finish(Submit({"--set", "variants.0.compiler=rare-cc"}));
  EXPECT_THAT(LogOf("rich"), HasSubstr(R"("task":"survey","outcome":"done")"));
}

TEST_F(Service, ANodeWithAnotherVersionOfTheCompilerBuildsNothingWithIt) {
  StartController();
  const std::string compiler =
      Put(In("tools/cc"), "#!/bin/sh\n[ $1 = --version ] && [ -e " + In("upgraded").string() +
                              " ] && exec clang --version\nexec gcc \"$@\"\n");
  StartAgent("n1");
  WriteCampaign();
  const Captured ran = Qaas({"run", "--set", "variants.0.compiler=" + compiler, "--set",
                             "run.prepare=touch " + In("upgraded").string()});
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(
      ran.err,
      ContainsRegex("no node can take its task .build quick.*n1: its .* is clang .*, and not gcc"));
}

TEST_F(Service, ABackupTakenMidwayCarriesOnInANewHome) {
  StartController();
  StartAgent("n1");
  const fs::path ann = AddUser("ann");
  WriteCampaign();
  const std::string id = Submit();
  AwaitRuns(6);
  ASSERT_TRUE(Qaas({"backup", In("saved.tar.zst")}).ok());
  EXPECT_EQ(fs::status(In("saved.tar.zst")).permissions(), fs::perms(0600));
  EXPECT_EQ(Qaas({"backup", In("saved.tar.zst")}).exit_code, 2);
  EXPECT_THAT(Qaas({"backup", In("none/saved.tar.zst")}).err, HasSubstr("does not exist"));
  Finish(id);

  Stop("controller", SIGKILL);
  RemoveTree(home_);
  ASSERT_EQ(Shell("cd .. && mkdir controller && tar --zstd -xf saved.tar.zst -C controller").err,
            "");
  StartController();
  Finish(id);
  EXPECT_EQ(Count("builds"), 2);
  EXPECT_TRUE(As(ann, {"queue"}).ok());
}

TEST_F(Service, ABackupWithoutItsAccessFileDoesNotPassForTheControllers) {
  environment_.erase("QAAS_ACCESS");
  const Captured empty = Qaas({"backup", In("saved.tar.zst")});
  EXPECT_EQ(empty.exit_code, 2);
  EXPECT_THAT(empty.err, HasSubstr("give --access"));
  EXPECT_FALSE(fs::exists(In("saved.tar.zst")));

  WriteCampaign("", 1);
  Qaas({"run"});
  EXPECT_THAT(Qaas({"backup", In("saved.tar.zst")}).err, HasSubstr("Saved your own home"));
}

TEST_F(Service, TellsSystemdOnceItServes) {
  using Datagrams = boost::asio::local::datagram_protocol;
  boost::asio::io_context io;
  Datagrams::socket systemd(io, In("notify").string());
  environment_["NOTIFY_SOCKET"] = In("notify");
  daemons_.emplace("controller", Subprocess(ControllerCommand()));
  ASSERT_TRUE(Eventually([&] { return systemd.available() > 0; }));
  EXPECT_TRUE(fs::exists(home_ / "agent.access"));
  std::string message(systemd.available(), ' ');
  systemd.receive(boost::asio::buffer(message));
  EXPECT_EQ(message, "READY=1");
  EXPECT_TRUE(Qaas({"list"}).ok());
}

TEST_F(Service, WorkingFilesGoInTimeAndResultsOnlyWhenAsked) {
  StartController("retention: {working_files: 1s}\nlease: 8s");
  StartAgent("n1", {"cache: {keep: 1s}"});
  WriteCampaign();
  const std::string id = Submit();
  Finish(id);
  const std::string json = ReadFile(In("out/report.json"));
  ASSERT_TRUE(Logs("controller", "working_files_removed"));
  // Two logs, unless they are alike, and the winner.
  EXPECT_TRUE(Eventually([&] { return StoredBlobs() <= 3; }));
  EXPECT_TRUE(Eventually([&] {
    return fs::is_empty(InScratch("blobs").at(0)) && fs::is_empty(InScratch("unpacked").at(0));
  }));
  RemoveTree(In("out"));
  Finish(id);
  EXPECT_EQ(ReadFile(In("out/report.json")), json);
  EXPECT_THAT(ReadFile(In("out/logs/orig.build.log")), HasSubstr("sleeper.c"));
  EXPECT_TRUE(fs::exists(In("out/best/sleeper")));

  Stop("controller", SIGTERM);
  StartController("retention: {campaigns: 1s}");
  EXPECT_TRUE(Eventually([&] { return StoredBlobs() == 0; }));
  EXPECT_EQ(Qaas({"report", id}).exit_code, 2);
}

}  // namespace
}  // namespace qaas
