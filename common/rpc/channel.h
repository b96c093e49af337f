#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include <functional>
#include <memory>
#include <string>

#include "common/refusal.h"
#include "common/yaml/access_file.h"

namespace qaas {

// Changes whenever a peer of the last version would misunderstand a message.
inline constexpr const char* kProtocol = "1";
inline constexpr const char* kProtocolKey = "qaas-protocol";
inline constexpr const char* kTokenKey = "authorization";
inline constexpr const char* kTokenPrefix = "Bearer ";
// Of one request, such as a task's result.
inline constexpr int kLargestRequest = 64 << 20;
// Of one call, sent but not yet read. Left to itself, gRPC widens this to hundreds of MiB.
inline constexpr int kWindowBytes = 2 << 20;
// How long a silent peer is waited for before a ping, and again after it.
inline constexpr int kPingMilliseconds = 20'000;

// A controller, as a command or an agent sees it.
class Peer {
 public:
  explicit Peer(const Access& access);

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  // With the token and the protocol's version.
  std::unique_ptr<grpc::ClientContext> NewCall() const;

 private:
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

// These two carry an exception over a call: UserError and those of refusal.h keep their types.
grpc::Status StatusOf(const std::function<void()>& action);
void ThrowUnlessOk(const grpc::Status& status);

// Call it first. gRPC would write its own complaints to standard error.
void SetUpGrpc(void (*sink)(const char* message));

}  // namespace qaas
