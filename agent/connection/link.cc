#include "agent/connection/link.h"

#include <thread>

#include "proto/service.grpc.pb.h"

namespace qaas {

void AgentLink::Send(pb::AgentMessage message) {
  const std::lock_guard lock(mutex_);
  outgoing_.push_back(std::move(message));
  changed_.notify_one();
}

std::optional<pb::AgentMessage> AgentLink::NextToSend() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ended_ || !outgoing_.empty(); });
  if (ended_) return std::nullopt;
  pb::AgentMessage next = std::move(outgoing_.front());
  outgoing_.pop_front();
  return next;
}

void AgentLink::Serve(const std::function<void(const pb::ControllerMessage&)>& on_message) {
  const auto stream = pb::Agents::Stub(controller_.channel()).Work(call_.get());
  std::thread writer([&] {
    while (const std::optional<pb::AgentMessage> message = NextToSend()) {
      if (!stream->Write(*message)) break;
    }
  });
  for (pb::ControllerMessage message; stream->Read(&message);) on_message(message);
  std::unique_lock lock(mutex_);
  ended_ = true;
  changed_.notify_one();
  lock.unlock();
  writer.join();
  ThrowUnlessOk(stream->Finish());
}

}  // namespace qaas
