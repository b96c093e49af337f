#include "cli/commands/controller_link.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <future>
#include <thread>

#include "cli/commands/private_hold.h"
#include "common/rpc/blob_transfer.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using Stub = pb::Campaigns::Stub;
using AdminStub = pb::Admin::Stub;

constexpr auto kPause = 200ms;

pb::CampaignId IdOf(const std::string& id) {
  pb::CampaignId message;
  message.set_id(ValidUtf8(id));
  return message;
}

pb::SeriesName SeriesNamed(const std::string& name) {
  pb::SeriesName series;
  series.set_name(ValidUtf8(name));
  return series;
}

pb::User UserNamed(const std::string& name) {
  pb::User user;
  user.set_name(ValidUtf8(name));
  return user;
}

}  // namespace

class ControllerLink::Calls {
 public:
  explicit Calls(const std::string& access_file) {
    SetUpGrpc([](const char*) {});
    if (access_file.empty()) {
      hold_.emplace();
    } else {
      access_ = ReadAccessFile(access_file);
      peer_.emplace(access_);
    }
  }

  bool shared() const { return !hold_; }
  const Peer& peer() const { return hold_ ? hold_->controller() : *peer_; }

  // Between two attempts. A channel that nobody waits on takes one step of a connection in 5 s.
  void Pause() const {
    const auto end = steady_clock::now() + kPause;
    peer().channel()->WaitForConnected(std::chrono::system_clock::now() + kPause);
    std::this_thread::sleep_until(end);
  }

  // One that has answered is likely to be back. One that has not may be at another address.
  void Patiently(const std::function<void(grpc::ClientContext&)>& attempt) {
    for (steady_clock::time_point since = steady_clock::now();; Pause()) {
      const steady_clock::time_point start = steady_clock::now();
      const auto waited = [&] {
        // A long transfer that is cut is not the same outage as the last.
        if (answered_ && steady_clock::now() - start > 60s) since = steady_clock::now();
        return steady_clock::now() - since;
      };
      try {
        attempt(*peer().NewCall());
        answered_ = true;
        return;
      } catch (const Refusal& refusal) {
        if (refusal.kind() != Refusal::Kind::kTooFast || waited() > 2s) throw;
      } catch (const ConnectionLost& error) {
        if (!shared()) throw ConnectionLost(fmt::format("lost the controller ({})", error.what()));
        if (waited() > (answered_ ? 120s : 3s)) throw ConnectionLost(OutOfReach(error));
      }
    }
  }

  // Before a first call that may be long.
  void Connect() {
    answered_ =
        answered_ || peer().channel()->WaitForConnected(std::chrono::system_clock::now() + 1s);
  }

  std::string OutOfReach(const ConnectionLost& error) const {
    return fmt::format("cannot use the controller at {}: {}", access_.address, error.what());
  }

  template <typename Service, typename Request, typename Reply>
  Reply Call(grpc::Status (Service::*method)(grpc::ClientContext*, const Request&, Reply*),
             const Request& request) {
    Reply reply;
    Patiently([&](grpc::ClientContext& call) {
      ThrowUnlessOk((Service(peer().channel()).*method)(&call, request, &reply));
    });
    return reply;
  }

  // Until the stream ends, or `keep_going` says no.
  std::optional<pb::CampaignEvent> FollowOnce(
      const std::string& id, const std::function<void(const pb::CampaignEvent&)>& on_event,
      const std::function<bool()>& keep_going) const {
    const std::unique_ptr<grpc::ClientContext> call = peer().NewCall();
    std::mutex calling;
    pb::CampaignEvent last;
    std::future<grpc::Status> finished = std::async(std::launch::async, [&] {
      const auto reader = Stub(peer().channel()).Follow(call.get(), IdOf(id));
      for (pb::CampaignEvent event; reader->Read(&event); last = event) {
        const std::lock_guard lock(calling);
        on_event(event);
      }
      return reader->Finish();
    });

    bool gave_up = false;
    while (finished.wait_for(kPause) != std::future_status::ready) {
      const std::lock_guard lock(calling);
      gave_up = gave_up || !keep_going();
      if (gave_up) call->TryCancel();
    }
    if (last.has_ending()) return last;
    if (gave_up) return std::nullopt;
    ThrowUnlessOk(finished.get());
    throw ConnectionLost("it ended the call");
  }

 private:
  std::optional<PrivateHold> hold_;
  Access access_;
  std::optional<Peer> peer_;
  bool answered_ = false;
};

ControllerLink::ControllerLink(const Arguments& arguments)
    : calls_(std::make_unique<Calls>(arguments.access)) {}

ControllerLink::~ControllerLink() = default;

bool ControllerLink::shared() const { return calls_->shared(); }

pb::Preview ControllerLink::Plan(const pb::Campaign& campaign, bool diagnose) {
  pb::PreviewRequest request;
  *request.mutable_campaign() = campaign;
  request.set_diagnose(diagnose);
  return calls_->Call(&Stub::Plan, request);
}

pb::CampaignStatus ControllerLink::Submit(const pb::Campaign& campaign, const BlobStore& blobs) {
  calls_->Connect();
  for (const std::string& digest : blobs.List()) {
    pb::BlobId id;
    id.set_digest(digest);
    const Descriptor file = Open(blobs.PathOf(digest), O_RDONLY);
    calls_->Patiently([&](grpc::ClientContext& call) { Upload(calls_->peer(), call, file, id); });
  }
  pb::Submission submission;
  *submission.mutable_campaign() = campaign;
  submission.set_request_id(RandomHex());
  return calls_->Call(&Stub::Submit, submission);
}

std::optional<pb::CampaignEvent> ControllerLink::Follow(
    const std::string& id, const std::function<void(const pb::CampaignEvent&)>& on_event,
    const std::function<bool()>& keep_going) {
  for (; keep_going(); calls_->Pause()) {
    pb::CampaignEvent news;
    try {
      return calls_->FollowOnce(id, on_event, keep_going);
    } catch (const Refusal& refusal) {
      if (refusal.kind() != Refusal::Kind::kTooFast) throw;
      news.set_waiting(refusal.what());
    } catch (const ConnectionLost& error) {
      if (!shared()) throw ConnectionLost(fmt::format("lost the controller ({})", error.what()));
      news.set_waiting(calls_->OutOfReach(error));
    }
    on_event(news);
  }
  return std::nullopt;
}

void ControllerLink::Stop(const std::string& id) { calls_->Call(&Stub::Stop, IdOf(id)); }

void ControllerLink::Resume(const std::string& id) { calls_->Call(&Stub::Resume, IdOf(id)); }

void ControllerLink::Cancel(const std::string& id) { calls_->Call(&Stub::Cancel, IdOf(id)); }

void ControllerLink::Delete(const std::string& id) { calls_->Call(&Stub::Delete, IdOf(id)); }

void ControllerLink::SetPriority(const std::string& id, int priority) {
  pb::PriorityRequest request;
  request.set_id(ValidUtf8(id));
  request.set_priority(priority);
  calls_->Call(&Stub::SetPriority, request);
}

pb::CampaignStatus ControllerLink::Status(const std::string& id) {
  return calls_->Call(&Stub::GetStatus, IdOf(id));
}

pb::CampaignList ControllerLink::List() { return calls_->Call(&Stub::List, pb::Empty()); }

pb::Queue ControllerLink::Queue() { return calls_->Call(&Stub::GetQueue, pb::Empty()); }

pb::NodeList ControllerLink::Nodes() { return calls_->Call(&Stub::GetNodes, pb::Empty()); }

pb::Report ControllerLink::Report(const std::string& id) {
  return calls_->Call(&Stub::GetReport, IdOf(id));
}

void ControllerLink::ReadLogs(const std::string& id, const std::string& variant,
                              const std::function<void(const pb::Log&)>& visit) {
  pb::LogRequest request;
  request.set_id(ValidUtf8(id));
  request.set_variant(ValidUtf8(variant));
  std::size_t visited = 0;
  calls_->Patiently([&](grpc::ClientContext& call) {
    const auto reader = Stub(calls_->peer().channel()).GetLogs(&call, request);
    pb::Log log;
    for (std::size_t count = 1; reader->Read(&log); ++count) {
      if (count > visited) visit(log);
      visited = std::max(visited, count);
    }
    ThrowUnlessOk(reader->Finish());
  });
}

void ControllerLink::Fetch(const std::string& id, const std::string& digest,
                           const BlobStore& into) {
  constexpr int kMostTries = 4;
  pb::BlobId blob;
  blob.set_digest(digest);
  blob.set_campaign(id);
  for (int tries = 1;; ++tries, std::this_thread::sleep_for(1s)) {
    try {
      calls_->Patiently(
          [&](grpc::ClientContext& call) { Download(calls_->peer(), call, into, blob); });
      return;
    } catch (const BlobLost&) {
      if (tries == kMostTries) throw;
    }
  }
}

pb::SeriesHistory ControllerLink::History(const std::string& name) {
  return calls_->Call(&Stub::GetHistory, SeriesNamed(name));
}

pb::Acceptance ControllerLink::Accept(const std::string& id, const Strings& variants) {
  pb::AcceptRequest request;
  request.set_id(ValidUtf8(id));
  for (const std::string& variant : variants) request.add_variants(ValidUtf8(variant));
  return calls_->Call(&Stub::Accept, request);
}

void ControllerLink::Forget(const std::string& name) {
  calls_->Call(&Stub::Forget, SeriesNamed(name));
}

void ControllerLink::Drain(const std::string& node, bool drained) {
  pb::DrainRequest request;
  request.set_node(ValidUtf8(node));
  request.set_drained(drained);
  calls_->Call(&AdminStub::Drain, request);
}

std::string ControllerLink::AddUser(const std::string& name, const std::string& account) {
  pb::User user = UserNamed(name);
  user.set_account(ValidUtf8(account));
  return calls_->Call(&AdminStub::AddUser, user).text();
}

std::string ControllerLink::AddAgentAccess(const std::string& name) {
  return calls_->Call(&AdminStub::AddAgentAccess, UserNamed(name)).text();
}

void ControllerLink::RemoveUser(const std::string& name) {
  calls_->Call(&AdminStub::RemoveUser, UserNamed(name));
}

pb::UserList ControllerLink::Users() { return calls_->Call(&AdminStub::ListUsers, pb::Empty()); }

void ControllerLink::Backup(const std::function<void(const BackupReader&)>& attempt) {
  calls_->Connect();
  calls_->Patiently([&](grpc::ClientContext& call) {
    attempt([&](const std::function<void(const pb::BackupPart&)>& visit) {
      const auto reader = AdminStub(calls_->peer().channel()).Backup(&call, {});
      for (pb::BackupPart part; reader->Read(&part);) visit(part);
      ThrowUnlessOk(reader->Finish());
    });
  });
}

}  // namespace qaas
