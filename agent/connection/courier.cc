#include "agent/connection/courier.h"

#include "common/daemon/log.h"

namespace qaas {
namespace {

// Empty where it would fail again.
std::string PassingCause(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const ConnectionLost& error) {
    return std::string("no connection: ") + error.what();
  } catch (const Refusal& refusal) {
    return refusal.kind() == Refusal::Kind::kTooFast ? refusal.what() : "";
  } catch (const std::exception&) {
    return "";
  }
}

}  // namespace

void Courier::SetLink(std::shared_ptr<AgentLink> link) {
  const std::lock_guard lock(mutex_);
  if (link == link_) return;
  link_ = std::move(link);
  for (grpc::ClientContext* call : calls_) call->TryCancel();
  changed_.notify_all();
}

void Courier::Carry(Trips& trips, const Transfer& transfer) {
  const auto recalled = [&] { return all_recalled_ || trips.recalled; };
  std::unique_lock lock(mutex_);
  for (auto pause = std::chrono::milliseconds(50);;
       pause = std::min(2 * pause, decltype(pause)(2000))) {
    changed_.wait(lock, [&] { return link_ || recalled(); });
    if (recalled()) throw Recalled();
    const std::shared_ptr<AgentLink> link = link_;
    const std::unique_ptr<grpc::ClientContext> call = link->controller().NewCall();
    calls_.insert(trips.call = call.get());
    lock.unlock();
    std::exception_ptr failure;
    try {
      transfer(link->controller(), *call);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    lock.lock();
    calls_.erase(std::exchange(trips.call, nullptr));
    if (!failure) return;
    const std::string cause = PassingCause(failure);
    if (cause.empty()) std::rethrow_exception(failure);
    Log(Severity::kDebug, "transfer_retried", {{"cause", cause}});
    changed_.wait_for(lock, pause, recalled);
  }
}

void Courier::Recall(Trips& trips) {
  const std::lock_guard lock(mutex_);
  trips.recalled = true;
  if (trips.call != nullptr) trips.call->TryCancel();
  changed_.notify_all();
}

void Courier::RecallAll() {
  const std::lock_guard lock(mutex_);
  all_recalled_ = true;
  for (grpc::ClientContext* call : calls_) call->TryCancel();
  changed_.notify_all();
}

}  // namespace qaas
