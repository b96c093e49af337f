#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/support/status.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace qaas {

// Goes up whenever a peer of the last version would misunderstand a message.
inline constexpr std::uint32_t kProtocol = 1;
// Room for the report of the largest campaign.
inline constexpr int kLargestMessage = 512 << 20;

class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address);

// These two carry an exception over a call: a UserError stays one.
grpc::Status StatusOf(const std::function<void()>& action);
void ThrowUnlessOk(const grpc::Status& status);

}  // namespace qaas
