#pragma once

#include <grpcpp/support/server_callback.h>

#include <deque>
#include <functional>
#include <mutex>
#include <optional>

namespace qaas {

// A stream that any thread may send on, though gRPC takes one write at a time. Deletes itself.
template <typename Reactor, typename Message>
class Outbox : public Reactor {
 public:
  void Send(const Message& message) {
    const std::lock_guard lock(mutex_);
    if (last_status_) return;
    queue_.push_back(message);
    if (queue_.size() == 1) this->StartWrite(&queue_.front());
  }

  // Ends the call once all that is queued has gone.
  void Close(const grpc::Status& status) {
    const std::lock_guard lock(mutex_);
    if (last_status_) return;
    last_status_ = status;
    if (queue_.empty()) this->Finish(status);
  }

  // Must see to it that nobody sends any more.
  void WhenDone(std::function<void()> action) { when_done_ = std::move(action); }

 private:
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

  void OnCancel() override { Close(grpc::Status::CANCELLED); }

  void OnDone() override {
    if (when_done_) when_done_();
    delete this;
  }

  std::mutex mutex_;
  std::deque<Message> queue_;
  std::optional<grpc::Status> last_status_;
  std::function<void()> when_done_;
};

}  // namespace qaas
