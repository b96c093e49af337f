#include "agent/connection/health.h"

#include <fcntl.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

namespace qaas {

HealthSocket::HealthSocket(const fs::path& home)
    : home_(Open(home, O_PATH | O_DIRECTORY)),
      no_other_service_(std::make_unique<grpc::CallbackGenericService>()) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  // By this name, since the home's own may be too long for a socket.
  builder.AddListeningPort("unix:/proc/self/fd/" + std::to_string(home_.get()) + "/health.socket",
                           grpc::InsecureServerCredentials());
  // gRPC starts no server whose only service is that of health. This one refuses every call.
  builder.RegisterCallbackGenericService(no_other_service_.get());
  server_ = builder.BuildAndStart();
  if (!server_) throw std::runtime_error("cannot listen on " + (home / "health.socket").string());
  Set(false);
}

HealthSocket::~HealthSocket() { server_->Shutdown(std::chrono::system_clock::now()); }

void HealthSocket::Set(bool serving) const {
  server_->GetHealthCheckService()->SetServingStatus(serving);
}

}  // namespace qaas
