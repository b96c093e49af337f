#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "common/rpc/channel.h"
#include "proto/agents.pb.h"

namespace qaas {

// One connection to the controller. Any thread may send, and none waits for the network.
class AgentLink {
 public:
  explicit AgentLink(const Access& access) : controller_(access), call_(controller_.NewCall()) {}

  const Peer& controller() const { return controller_; }
  void Send(pb::AgentMessage message);
  void Cut() { call_->TryCancel(); }
  // Returns when the controller ends the call well, and otherwise throws as ThrowUnlessOk does.
  void Serve(const std::function<void(const pb::ControllerMessage&)>& on_message);

 private:
  std::optional<pb::AgentMessage> NextToSend();

  const Peer controller_;
  const std::unique_ptr<grpc::ClientContext> call_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<pb::AgentMessage> outgoing_;
  bool ended_ = false;
};

}  // namespace qaas
