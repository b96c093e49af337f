#include "tests/bench/service_bench/crowd.h"

#include <chrono>
#include <deque>
#include <optional>
#include <thread>

#include "proto/service.grpc.pb.h"
#include "tests/support/invented/invented_work.h"

namespace qaas {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

class Crowd::Member final
    : public grpc::ClientBidiReactor<pb::AgentMessage, pb::ControllerMessage> {
 public:
  Member(Crowd& crowd, int number)
      : crowd_(crowd), offer_(InventedOffer("n" + std::to_string(number), 1)) {}

  void Tend(bool beat_now) {
    const std::lock_guard lock(mutex_);
    if (!in_call_) Dial();
    if (!crowd_.holding_ && job_ && !answered_) Answer();
    if (!beat_now && steady_clock::now() - spoke_ < 15s) return;
    pb::AgentMessage message;
    *message.mutable_heartbeat() = Heartbeat();
    Send(message);
  }

  bool AnswerHeld() {
    const std::lock_guard lock(mutex_);
    if (!job_ || answered_) return false;
    Answer();
    return true;
  }

  // Returns whether its call is over.
  bool HangUp() {
    const std::lock_guard lock(mutex_);
    if (in_call_) call_->TryCancel();
    return !in_call_;
  }

 private:
  pb::Heartbeat Heartbeat() const {
    pb::Heartbeat heartbeat;
    if (!crowd_.begun_) heartbeat.set_trouble("not yet");
    return heartbeat;
  }

  void Dial() {
    call_.reset();
    peer_.emplace(crowd_.access_);
    stub_ = pb::Agents::NewStub(peer_->channel());
    call_ = peer_->NewCall();
    in_call_ = open_ = true;
    outgoing_.clear();
    stub_->async()->Work(call_.get(), this);
    AddHold();
    pb::AgentMessage message;
    *message.mutable_hello()->mutable_offer() = offer_;
    *message.mutable_hello()->mutable_heartbeat() = Heartbeat();
    if (job_) *message.mutable_hello()->add_held() = job_->lease();
    Send(message);
    if (job_ && answered_) Answer();
    StartRead(&incoming_);
    StartCall();
  }

  void Send(const pb::AgentMessage& message) {
    if (!open_) return;
    spoke_ = steady_clock::now();
    outgoing_.push_back(message);
    if (outgoing_.size() == 1) StartWrite(&outgoing_.front());
  }

  void Answer() {
    pb::AgentMessage message;
    *message.mutable_completion()->mutable_lease() = job_->lease();
    *message.mutable_completion()->mutable_result() = InventedResult(job_->task());
    answered_ = true;
    Send(message);
  }

  void OnWriteDone(bool ok) override {
    const std::lock_guard lock(mutex_);
    outgoing_.pop_front();
    if (ok && open_ && !outgoing_.empty()) StartWrite(&outgoing_.front());
  }

  void OnReadDone(bool ok) override {
    std::unique_lock lock(mutex_);
    if (std::exchange(connected_, ok) != ok) crowd_.connected_ += ok ? 1 : -1;
    if (!ok) {
      open_ = false;
      lock.unlock();
      RemoveHold();
      return;
    }
    for (const pb::Lease& lease : incoming_.acknowledged()) {
      if (!job_ || job_->lease().attempt() != lease.attempt()) continue;
      job_.reset();
      ++crowd_.acknowledged_;
    }
    for (pb::Assignment& assignment : *incoming_.mutable_assignments()) {
      job_ = std::move(assignment);
      answered_ = false;
      if (job_->task().key().starts_with("build/v")) crowd_.SawVariant(job_->lease().campaign());
      if (!crowd_.holding_) Answer();
    }
    StartRead(&incoming_);
  }

  void OnDone(const grpc::Status&) override {
    const std::lock_guard lock(mutex_);
    in_call_ = false;
  }

  Crowd& crowd_;
  const pb::Offer offer_;
  std::mutex mutex_;
  std::optional<Peer> peer_;
  std::unique_ptr<pb::Agents::Stub> stub_;
  std::unique_ptr<grpc::ClientContext> call_;
  bool in_call_ = false;
  bool open_ = false;
  bool connected_ = false;
  steady_clock::time_point spoke_;
  std::deque<pb::AgentMessage> outgoing_;
  pb::ControllerMessage incoming_;
  std::optional<pb::Assignment> job_;
  bool answered_ = false;
};

Crowd::Crowd(const Access& access, int size) : access_(access) {
  for (int number = 0; number < size; ++number)
    members_.push_back(std::make_unique<Member>(*this, number));
}

Crowd::~Crowd() {
  for (const auto& member : members_) member->HangUp();
  for (const auto& member : members_) {
    while (!member->HangUp()) std::this_thread::sleep_for(1ms);
  }
}

void Crowd::Begin(std::size_t campaigns) {
  awaited_campaigns_ = campaigns;
  begun_ = true;
  for (const auto& member : members_) member->Tend(true);
}

void Crowd::Hold(bool holding) {
  holding_ = holding;
  Tend();
}

void Crowd::AnswerOne() {
  for (const auto& member : members_) {
    if (member->AnswerHeld()) return;
  }
}

void Crowd::Tend() {
  for (const auto& member : members_) member->Tend(false);
}

void Crowd::SawVariant(const std::string& campaign) {
  const std::lock_guard lock(mutex_);
  if (campaigns_.insert(campaign).second && campaigns_.size() == awaited_campaigns_)
    holding_ = true;
}

}  // namespace qaas
