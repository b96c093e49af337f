// The gRPC services. Calls that stay open take no thread. The others may wait for the disk, so each
// has one.
#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>

#include <memory>

#include "common/rpc/channel.h"
#include "controller/service/server.h"

namespace qaas {

std::unique_ptr<grpc::Service> MakeCampaignService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeAdminService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeBlobService(const Backend& backend);
std::unique_ptr<grpc::Service> MakeAgentService(const Backend& backend);

// By the call's token and protocol. Throws Refusal.
Gate::Pass Admit(Gate& gate, const grpc::ServerContextBase& call, Gate::Roles roles,
                 bool brief = true);

}  // namespace qaas
