#pragma once

#include <memory>

#include "common/files.h"

namespace grpc {
class CallbackGenericService;
class Server;
}  // namespace grpc

namespace qaas {

// The gRPC health service, on health.socket in the agent's home.
class HealthSocket {
 public:
  explicit HealthSocket(const fs::path& home);
  ~HealthSocket();

  void Set(bool serving) const;

 private:
  Descriptor home_;
  std::unique_ptr<grpc::CallbackGenericService> no_other_service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace qaas
