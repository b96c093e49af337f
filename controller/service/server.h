#pragma once

#include <memory>
#include <string>

#include "controller/service/clients.h"
#include "controller/service/coordinator.h"

namespace qaas {

// The controller's gRPC services. They answer from construction to destruction.
class Server {
 public:
  Server(const std::string& address, Coordinator& coordinator, Clients& clients,
         const BlobStore& blobs, const Families& families);
  ~Server();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace qaas
