#include <fcntl.h>
#include <grpcpp/create_channel.h>

#include <csignal>

#include "common/account.h"
#include "common/blobs/archive.h"
#include "common/rpc/blob_transfer.h"
#include "proto/service.grpc.pb.h"
#include "tests/service/cluster.h"
#include "tests/support/invented/invented_work.h"

namespace qaas {
namespace {

using grpc::StatusCode;

class Trust : public Cluster {
 protected:
  static grpc::Status AskQueue(const Peer& peer, grpc::ClientContext& call) {
    pb::Queue queue;
    return pb::Campaigns::Stub(peer.channel()).GetQueue(&call, {}, &queue);
  }

  static pb::BlobId Send(const Peer& peer, const fs::path& file) {
    pb::BlobId id;
    id.set_digest(DigestOfFile(file));
    Upload(peer, *peer.NewCall(), Open(file, O_RDONLY), id);
    return id;
  }

  // As a changed command line could.
  static std::string SubmitRaw(const Peer& peer, const pb::Campaign& campaign) {
    pb::Submission submission;
    *submission.mutable_campaign() = campaign;
    submission.set_request_id(RandomHex());
    pb::CampaignStatus status;
    ThrowUnlessOk(
        pb::Campaigns::Stub(peer.channel()).Submit(peer.NewCall().get(), submission, &status));
    return status.id();
  }

  std::string FetchRefusal(const Peer& peer, const pb::BlobId& id) const {
    return MessageOf<Refusal>(
        [&] { Download(peer, *peer.NewCall(), BlobStore(In("fetched")), id); });
  }
};

TEST_F(Trust, NoTokenAWrongOneAndPlainTextAreRefused) {
  StartController();
  Access access = ReadAccessFile(home_ / "admin.access");
  grpc::ClientContext plain;
  plain.AddMetadata(kTokenKey, kTokenPrefix + access.token);
  plain.AddMetadata(kProtocolKey, kProtocol);
  pb::Queue queue;
  EXPECT_EQ(pb::Campaigns::Stub(grpc::CreateChannel(listen_, grpc::InsecureChannelCredentials()))
                .GetQueue(&plain, {}, &queue)
                .error_code(),
            StatusCode::UNAVAILABLE);

  for (const std::string& token : {std::string(), DigestOf(access.token), "qaas_" + RandomHex()}) {
    access.token = token;
    const Peer peer(access);
    EXPECT_EQ(AskQueue(peer, *peer.NewCall()).error_code(), StatusCode::UNAUTHENTICATED);
    EXPECT_THROW(Send(peer, Put(In("file"), "text")), Refusal);
  }
  const fs::path wrong = Put(In("wrong.access"), AccessFileText(access, "nobody"));
  EXPECT_EQ(As(wrong, {"queue"}).exit_code, 2);
  EXPECT_THAT(Capture(AgentCommand("n1", {.access = wrong})).err,
              HasSubstr("does not know this token"));

  environment_.erase("QAAS_ACCESS");
  environment_["QAAS_HOME"] = home_;
  EXPECT_THAT(Qaas({"list"}).err, HasSubstr("give --access"));
}

TEST_F(Trust, AnotherControllerAtTheAddressGetsNoToken) {
  StartController();
  const fs::path old = Put(In("old.access"), ReadFile(home_ / "admin.access"));
  Stop("controller", SIGTERM);
  fs::remove(home_ / "controller.crt");
  StartController();
  EXPECT_THAT(As(old, {"queue"}).err, HasSubstr("its certificate is not the one"));
  EXPECT_TRUE(Qaas({"queue"}).ok());
}

TEST_F(Trust, ARevokedUserLosesTheirCallsTheirAgentsAndTheirPlaceInTheQueue) {
  StartController();
  const fs::path ann = AddUser("ann");
  const fs::path agent = Put(In("ann-agent.access"), Qaas({"user", "agent", "ann"}).out);
  StartAgent("own", {.access = agent});
  WriteCampaign("nodes: {labels: {never: met}}\n");
  const std::string id = Submit({"--access", ann});
  const Descriptor printed = Open(In("printed"), O_WRONLY | O_CREAT);
  Command command = QaasCommand({"wait", id, "--access", ann});
  command.descriptors = {{2, printed.get()}};
  Subprocess wait(command);
  ASSERT_TRUE(
      Eventually([&] { return ReadFile(In("printed")).find("waiting") != std::string::npos; }));

  EXPECT_TRUE(Qaas({"user", "remove", "ann"}).ok());
  EXPECT_EQ(wait.Wait(), 2);
  EXPECT_EQ(Stop("own", 0), 2);
  EXPECT_THAT(As(ann, {"queue"}).err, HasSubstr("revoked"));
  EXPECT_THAT(Qaas({"list"}).out, testing::ContainsRegex(id + " +ann +stopped"));
  AddUser("ann");
  EXPECT_EQ(As(Put(In("stale.access"), ReadFile(agent)), {"queue"}).exit_code, 2);
}

TEST_F(Trust, RemovingAnAccessFileFromTheHomeRevokesItAtTheNextStart) {
  StartController();
  fs::rename(home_ / "admin.access", In("leaked.access"));
  Stop("controller", SIGTERM);
  StartController();
  EXPECT_THAT(As(In("leaked.access"), {"queue"}).err, HasSubstr("revoked"));
  EXPECT_TRUE(Qaas({"queue"}).ok());
}

TEST_F(Trust, NobodyActsInAnotherRole) {
  StartController();
  StartAgent("n1");
  const fs::path ann = AddUser("ann");
  for (const Strings& lever : std::vector<Strings>{{"drain", "n1"},
                                                   {"undrain", "n1"},
                                                   {"backup", In("stolen")},
                                                   {"user", "add", "eve"},
                                                   {"user", "agent", "ann"},
                                                   {"user", "remove", "ann"},
                                                   {"user", "list"}}) {
    EXPECT_THAT(As(ann, lever).err,
                HasSubstr("takes the admin's access file, and that is a user's"));
  }
  EXPECT_FALSE(fs::exists(In("stolen")));
  EXPECT_THAT(Capture(AgentCommand("n2", {.access = ann})).err,
              HasSubstr("takes an agent's access file"));
  EXPECT_THAT(As(home_ / "agent.access", {"list"}).err, HasSubstr("that is an agent's"));
  EXPECT_THAT(Qaas({"user", "add", "eve", "--account", "root"}).err, HasSubstr("run as root"));
  EXPECT_THAT(Qaas({"user", "add", "qaas"}).err, HasSubstr("every user's campaigns"));
  EXPECT_EQ(Qaas({"user", "add", "admin"}).exit_code, 2);
  EXPECT_EQ(Qaas({"user", "add", "../eve"}).exit_code, 2);
}

TEST_F(Trust, AUserSeesTheQueueButReachesNoOthersCampaignOrBlob) {
  StartController();
  const fs::path ann = AddUser("ann");
  const fs::path eve = AddUser("eve");
  const Peer as_ann(ReadAccessFile(ann));
  pb::BlobId blob = Send(as_ann, Put(In("source"), "secret"));
  const std::string id = SubmitRaw(as_ann, InventedCampaign(1, blob.digest()));

  EXPECT_THAT(As(eve, {"queue"}).out, HasSubstr(id));
  EXPECT_EQ(As(eve, {"list"}).out, "");
  for (const char* command : {"wait", "report", "logs", "cancel", "delete", "resume"})
    EXPECT_THAT(As(eve, {command, id}).err, HasSubstr("another user's campaign")) << command;
  EXPECT_THAT(As(eve, {"priority", id, "-9"}).err, HasSubstr("another user's campaign"));

  const Peer as_eve(ReadAccessFile(eve));
  const Peer as_eves_agent(
      ReadAccessFile(Put(In("agent.access"), Qaas({"user", "agent", "eve"}).out)));
  EXPECT_THAT(FetchRefusal(as_eve, blob), HasSubstr("eve has no such file"));
  EXPECT_THROW(SubmitRaw(as_eve, InventedCampaign(1, blob.digest())), Refusal);
  blob.set_campaign(id);
  EXPECT_THAT(FetchRefusal(as_eve, blob), HasSubstr("another user's"));
  EXPECT_THAT(FetchRefusal(as_eves_agent, blob), HasSubstr("another user's"));
  EXPECT_EQ(FetchRefusal(as_ann, blob), "no error");
  // Nor through a task of her own that names it.
  blob.set_campaign(
      SubmitRaw(as_eve, InventedCampaign(1, Send(as_eve, In("eve.access")).digest())));
  EXPECT_THAT(FetchRefusal(Peer(ReadAccessFile(home_ / "agent.access")), blob),
              HasSubstr("eve has no such file"));

  EXPECT_TRUE(As(ann, {"priority", id, "9"}).ok());
  EXPECT_EQ(Queue().campaigns(0).admin_priority(), 0);
  // The admin's results go where the admin is, wherever the user asked for theirs.
  EXPECT_TRUE(Qaas({"report", id}).ok());
  EXPECT_TRUE(fs::exists(In("project/qaas-results") / id / "report.json"));
}

TEST_F(Trust, AnArchiveThatLeadsOutOfItsFolderWritesNothing) {
  StartController();
  StartAgent("n1");
  const Peer admin(ReadAccessFile(home_ / "admin.access"));
  const fs::path text = Put(In("text"), "text");
  for (const bool through_link : {false, true}) {
    ArchiveWriter writer(In("archive"));
    if (through_link) writer.AddLink("link", In("project"));
    writer.Add(text, through_link ? "link/escaped" : "../../../../../../project/escaped");
    writer.Finish();
    pb::Campaign campaign = InventedCampaign(1, Send(admin, In("archive")).digest());
    const Captured waited = Qaas({"wait", SubmitRaw(admin, campaign)});
    EXPECT_EQ(waited.exit_code, 3);
    EXPECT_THAT(waited.err, HasSubstr(through_link ? "symlink" : "leads out of its folder"));
    EXPECT_FALSE(fs::exists(In("project/escaped")));
  }
}

TEST_F(Trust, AnAccessFileIsKeptPrivateAndOutOfSnapshotsAndMayBeSavedOnWindows) {
  StartController();
  ASSERT_TRUE(Shell(std::string("umask 022; ") + QaasCommand({}).arguments[0] +
                    " user add ann --account nobody >notes.txt")
                  .ok());
  EXPECT_EQ(fs::status(In("project/notes.txt")).permissions(), fs::perms(0600));
  const std::string text = ReadFile(In("project/notes.txt"));
  const fs::path saved = Put(In("saved"), "\xEF\xBB\xBF" + Join(Split(text, '\n'), "\r\n"));
  EXPECT_TRUE(As(saved, {"queue"}).ok());
  EXPECT_EQ(fs::status(saved).permissions(), fs::perms(0600));
  EXPECT_THAT(As(Put(In("cut"), text.substr(0, text.size() - 9)), {"queue"}).err,
              AllOf(HasSubstr("not a whole token"), Not(HasSubstr("qaas_"))));
  Strings lines = Split(text, '\n');
  lines.erase(lines.begin() + 7);
  EXPECT_THAT(As(Put(In("gap"), Join(lines, "\n")), {"queue"}).err,
              HasSubstr("not a whole certificate"));

  StartAgent("n1");
  WriteCampaign();
  Finish(Submit({"--set", "run.command=test ! -e {build}/notes.txt && {executable}"}));
}

TEST_F(Trust, RequestsPastALimitAreRefusedAndTheServiceGoesOn) {
  StartController("requests: {per_second: 4, at_once: 2}\nlimits: {disk: 1MiB}");
  const Peer ann(ReadAccessFile(AddUser("ann")));
  EXPECT_THAT(MessageOf<Refusal>([&] { Send(ann, Put(In("large"), std::string(2 << 20, 'x'))); }),
              HasSubstr("limit of 1 MiB"));
  pb::Campaign campaign = InventedCampaign(1, Send(ann, Put(In("small"), "x")).digest());
  pb::Chunk lie;
  lie.mutable_id()->set_digest(campaign.source().digest());
  lie.set_total_bytes(2 << 20);
  pb::Empty reply;
  const auto lying = ann.NewCall();
  const auto writer = pb::Blobs::Stub(ann.channel()).Upload(lying.get(), &reply);
  writer->WriteLast(lie, {});
  EXPECT_THAT(writer->Finish().error_message(), HasSubstr("limit of 1 MiB"));
  pb::CampaignId id;
  id.set_id(SubmitRaw(ann, campaign));
  campaign.mutable_build()->set_command(std::string(kLargestRequest, 'x'));
  EXPECT_THAT(MessageOf<Refusal>([&] { SubmitRaw(ann, campaign); }), HasSubstr("larger than max"));

  std::vector<std::unique_ptr<grpc::ClientContext>> calls;
  std::vector<std::unique_ptr<grpc::ClientReader<pb::CampaignEvent>>> followers;
  for (pb::CampaignEvent event; followers.size() < 2;) {
    calls.push_back(ann.NewCall());
    followers.push_back(pb::Campaigns::Stub(ann.channel()).Follow(calls.back().get(), id));
    ASSERT_TRUE(followers.back()->Read(&event));
  }
  EXPECT_THAT(AskQueue(ann, *ann.NewCall()).error_message(), HasSubstr("2 requests at once"));
  for (const auto& call : calls) call->TryCancel();
  std::string refusal;
  for (int tries = 0; tries < 2000 && refusal.find("a second") == std::string::npos; ++tries)
    refusal = AskQueue(ann, *ann.NewCall()).error_message();
  EXPECT_EQ(refusal, "ann is over the limit of 4 requests a second");
  EXPECT_EQ(Queue().campaigns_size(), 1);
}

TEST_F(Trust, AnAgentOfAnotherProtocolIsToldSo) {
  StartController();
  const Access access = ReadAccessFile(home_ / "agent.access");
  const Peer peer(access);
  grpc::ClientContext call;
  call.AddMetadata(kTokenKey, kTokenPrefix + access.token);
  call.AddMetadata(kProtocolKey, "0");
  const auto stream = pb::Agents::Stub(peer.channel()).Work(&call);
  EXPECT_THAT(MessageOf<Refusal>([&] { ThrowUnlessOk(stream->Finish()); }),
              HasSubstr("this program has protocol 0; use the same version"));
}

}  // namespace
}  // namespace qaas
