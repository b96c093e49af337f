#pragma once

#include <grpcpp/support/server_callback.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "common/rpc/channel.h"
#include "controller/coordinate/fleet.h"

namespace qaas {

// A stream that any thread may send on, though gRPC takes one write at a time. It lives until gRPC
// and all who hold it are done with it.
template <typename Reactor, typename Message>
class Outbox : public Reactor, public Listener<Message> {
 public:
  template <typename Stream = Outbox, typename... Parts>
  static std::shared_ptr<Stream> Make(Parts&&... parts) {
    auto stream = std::make_shared<Stream>(std::forward<Parts>(parts)...);
    stream->self_ = stream;
    return stream;
  }

  void Send(Message message) override {
    const std::lock_guard lock(mutex_);
    if (last_status_) return;
    if (queue_.size() >= kMostQueued) {
      last_status_ = {grpc::StatusCode::UNAVAILABLE, "the caller does not read what it is sent"};
      return;
    }
    queue_.push_back(std::move(message));
    if (queue_.size() == 1) this->StartWrite(&queue_.front());
  }

  // Ends the call once all that is queued has gone.
  void Close(const std::exception_ptr& why) override {
    CloseWith(StatusOf([&] {
      if (why) std::rethrow_exception(why);
    }));
  }

  void WhenDone(std::function<void()> action) { when_done_ = std::move(action); }

 protected:
  // gRPC forbids any step after the last.
  void UnlessClosed(const std::function<void()>& step) {
    const std::lock_guard lock(mutex_);
    if (!last_status_) step();
  }
  const std::shared_ptr<Outbox>& self() const { return self_; }

 private:
  static constexpr std::size_t kMostQueued = 1024;

  void CloseWith(const grpc::Status& status) {
    const std::lock_guard lock(mutex_);
    if (last_status_) return;
    last_status_ = status;
    if (queue_.empty()) this->Finish(status);
  }

  void OnWriteDone(bool ok) override {
    const std::lock_guard lock(mutex_);
    queue_.pop_front();
    if (!ok) {
      queue_.clear();
      last_status_ = grpc::Status::CANCELLED;
    }
    if (!queue_.empty()) {
      this->StartWrite(&queue_.front());
    } else if (last_status_) {
      this->Finish(*last_status_);
    }
  }

  void OnCancel() override { CloseWith(grpc::Status::CANCELLED); }

  void OnDone() override {
    const std::shared_ptr<Outbox> last_hold = std::move(self_);
    if (const auto action = std::exchange(when_done_, nullptr)) action();
  }

  std::shared_ptr<Outbox> self_;
  std::mutex mutex_;
  std::deque<Message> queue_;
  std::optional<grpc::Status> last_status_;
  std::function<void()> when_done_;
};

}  // namespace qaas
