#include "cli/commands/controller_link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>

#include "common/errors.h"
#include "common/installation.h"
#include "common/rpc/blob_transfer.h"
#include "common/rpc/channel.h"
#include "common/rpc/home.h"
#include "common/subprocess.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using Stub = pb::Campaigns::Stub;

constexpr auto kPatience = 90s;

// Nothing if another command's controller was quicker.
std::optional<Subprocess> StartController(const Home& home) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot make a pipe");
  const Descriptor from_controller(ends[0]);
  Descriptor to_us(ends[1]);
  const Descriptor nothing = Open("/dev/null", O_RDWR);
  Subprocess controller({.arguments = {MainProgram("qaas-controller"), "--home", home.folder()},
                         .descriptors = {{0, nothing.get()}, {1, to_us.get()}, {2, nothing.get()}},
                         .own_session = true});
  to_us.Close();
  const std::string said = ReadSome(from_controller);
  if (said == kReadyLine) return controller;
  if (controller.Wait() == kHomeIsTaken) return std::nullopt;
  throw std::runtime_error(said.empty() ? "the controller failed to start"
                                        : std::string(Trim(said)));
}

pb::CampaignId IdOf(const std::string& id) {
  pb::CampaignId message;
  message.set_id(ValidUtf8(id));
  return message;
}

}  // namespace

class ControllerLink::Attachment {
 public:
  Attachment() {
    if (!Lookup(CurrentEnvironment(), "QAAS_ACCESS").empty()) {
      throw UserError(
          "QAAS_ACCESS is set, but this version cannot use a shared controller; unset it");
    }
    const auto deadline = steady_clock::now() + kPatience;
    // A controller may be starting, or exiting.
    while (!TryToAttach()) {
      if (steady_clock::now() > deadline)
        throw std::runtime_error("the controller does not answer; see " + home_.LogFile().string());
      std::this_thread::sleep_for(20ms);
    }
    if (welcome_.protocol() != kProtocol) {
      throw UserError("another version of qaas is using " + home_.folder().string() +
                      "; wait for it, or set QAAS_HOME to another folder");
    }
  }

  ~Attachment() {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + 10s);
    pb::Farewell farewell;
    const bool answered = stub_->Detach(&context, welcome_, &farewell).ok();
    context_->TryCancel();
    hold_->Finish();
    hold_.reset();
    context_.reset();
    stub_.reset();
    channel_.reset();
    if (started_ && (farewell.exiting() || !answered)) {
      started_->WaitFor(kPatience);
    } else if (farewell.exiting()) {
      // Briefly, since the next holder may be another command's controller.
      const auto deadline = steady_clock::now() + 10s;
      while (fs::exists(home_.Socket()) && steady_clock::now() < deadline)
        std::this_thread::sleep_for(5ms);
    }
  }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  Stub& stub() const { return *stub_; }

  template <typename Request, typename Reply>
  Reply Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
             const Request& request) {
    grpc::ClientContext context;
    Reply reply;
    ThrowUnlessOk((stub().*method)(&context, request, &reply));
    return reply;
  }

 private:
  bool TryToAttach() {
    const std::optional<std::string> holder = home_.Holder();
    if (!holder) {
      started_ = StartController(home_);
    } else if (!holder->empty() && holder != HostName()) {
      throw UserError(fmt::format(
          "{} is in use on the host {}. Run this command there, or set QAAS_HOME to another folder",
          home_.folder().string(), Printable(*holder)));
    }
    hold_.reset();
    channel_ = OpenChannel(home_.Address());
    stub_ = pb::Campaigns::NewStub(channel_);
    context_ = std::make_unique<grpc::ClientContext>();
    hold_ = stub_->Attach(context_.get(), {});
    if (hold_->Read(&welcome_)) return true;
    hold_->Finish();
    return false;
  }

  const Home home_ = Home::OfUser();
  std::optional<Subprocess> started_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<Stub> stub_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReader<pb::Welcome>> hold_;
  pb::Welcome welcome_;
};

ControllerLink::ControllerLink() : attachment_(std::make_unique<Attachment>()) {}

ControllerLink::~ControllerLink() = default;

pb::Preview ControllerLink::Plan(const pb::Campaign& campaign, bool diagnose) {
  pb::PreviewRequest request;
  *request.mutable_campaign() = campaign;
  request.set_diagnose(diagnose);
  return attachment_->Call(&Stub::Plan, request);
}

pb::CampaignStatus ControllerLink::Submit(const pb::Campaign& campaign, const BlobStore& blobs) {
  for (const std::string& digest : blobs.List()) Upload(attachment_->channel(), blobs, digest);
  return attachment_->Call(&Stub::Submit, campaign);
}

std::optional<pb::CampaignEvent> ControllerLink::Follow(
    const std::string& id, const std::function<void(const pb::CampaignEvent&)>& on_event,
    const std::function<bool()>& keep_going) {
  grpc::ClientContext context;
  const auto reader = attachment_->stub().Follow(&context, IdOf(id));
  std::mutex calling;
  pb::CampaignEvent last;
  std::future<grpc::Status> finished = std::async(std::launch::async, [&] {
    for (pb::CampaignEvent event; reader->Read(&event); last = event) {
      const std::lock_guard lock(calling);
      on_event(event);
    }
    return reader->Finish();
  });

  bool gave_up = false;
  while (finished.wait_for(200ms) != std::future_status::ready) {
    const std::lock_guard lock(calling);
    gave_up = gave_up || !keep_going();
    if (gave_up) context.TryCancel();
  }
  if (last.has_ending()) return last;
  if (gave_up) return std::nullopt;
  ThrowUnlessOk(finished.get());
  throw ConnectionLost("lost the controller");
}

void ControllerLink::Cancel(const std::string& id) { attachment_->Call(&Stub::Cancel, IdOf(id)); }

void ControllerLink::Delete(const std::string& id) { attachment_->Call(&Stub::Delete, IdOf(id)); }

pb::CampaignList ControllerLink::List() { return attachment_->Call(&Stub::List, pb::Empty()); }

pb::Report ControllerLink::Report(const std::string& id) {
  return attachment_->Call(&Stub::GetReport, IdOf(id));
}

void ControllerLink::ReadLogs(const std::string& id, const std::string& variant,
                              const std::function<void(const pb::Log&)>& visit) {
  grpc::ClientContext context;
  pb::LogRequest request;
  request.set_id(ValidUtf8(id));
  request.set_variant(ValidUtf8(variant));
  const auto reader = attachment_->stub().GetLogs(&context, request);
  for (pb::Log log; reader->Read(&log);) visit(log);
  ThrowUnlessOk(reader->Finish());
}

void ControllerLink::Fetch(const std::string& digest, const BlobStore& into) {
  Download(attachment_->channel(), into, digest);
}

}  // namespace qaas
