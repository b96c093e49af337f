#include "controller/service/server.h"

#include <fmt/format.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "common/installation.h"
#include "controller/service/services.h"

namespace qaas {
namespace {

std::string MetadataOf(const grpc::ServerContextBase& call, const char* key) {
  const auto entry = call.client_metadata().find(key);
  return entry == call.client_metadata().end()
             ? ""
             : std::string(entry->second.begin(), entry->second.end());
}

void SetLimits(grpc::ServerBuilder& builder, bool has_port) {
  builder.SetMaxReceiveMessageSize(kLargestRequest);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(std::size_t(1) << 30).SetMaxThreads(2048));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 256);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000);
  // A connection without a call may be a stranger's.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kPingMilliseconds / 2);
  // This frees the thread of a transfer whose peer is gone. Leases do not depend on it. On one host
  // the kernel tells, and a silent peer is only suspended.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS,
                             has_port ? 3 * kPingMilliseconds : std::numeric_limits<int>::max());
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 3 * kPingMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

// `chosen` is set once the server starts.
void Listen(const TlsPort& port, grpc::ServerBuilder& builder, int& chosen) {
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs = {{port.keys.key, port.keys.certificates}};
  builder.AddListeningPort(port.address, grpc::SslServerCredentials(tls), &chosen);
}

}  // namespace

Gate::Pass Admit(Gate& gate, const grpc::ServerContextBase& call, Gate::Roles roles, bool brief) {
  std::string token = MetadataOf(call, kTokenKey);
  if (token.starts_with(kTokenPrefix)) token.erase(0, std::string_view(kTokenPrefix).size());
  Gate::Pass pass = gate.Admit(token, roles, brief);
  if (const std::string protocol = MetadataOf(call, kProtocolKey); protocol != kProtocol) {
    throw Refusal(Refusal::Kind::kOtherVersion,
                  fmt::format("the controller is qaas {}, with protocol {}, and this program has "
                              "protocol {}; use the same version of qaas for both",
                              Version(), kProtocol, protocol.substr(0, 20)));
  }
  return pass;
}

struct ServerParts {
  Backend backend;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::Server> server;

  // Without a deadline it would wait for every open stream.
  void Shutdown() const {
    server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
  }
};

AgentPort::AgentPort(const Backend& backend, const TlsPort& port)
    : parts_(new ServerParts{backend}) {
  grpc::ServerBuilder builder;
  SetLimits(builder, /*has_port=*/true);
  Listen(port, builder, port_);
  for (const auto make : {MakeBlobService, MakeAgentService})
    builder.RegisterService(parts_->services.emplace_back(make(parts_->backend)).get());
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) throw std::runtime_error("cannot listen on " + port.address);
}

AgentPort::~AgentPort() { parts_->Shutdown(); }

Server::Server(const Backend& backend, const std::optional<TlsPort>& port)
    : parts_(new ServerParts{backend}) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  SetLimits(builder, port.has_value());
  if (port) Listen(*port, builder, port_);
  builder.AddListeningPort(backend.home.Address(), grpc::InsecureServerCredentials());
  for (const auto make : {MakeCampaignService, MakeAdminService, MakeBlobService, MakeAgentService})
    builder.RegisterService(parts_->services.emplace_back(make(parts_->backend)).get());
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) {
    throw std::runtime_error(
        port ? "cannot listen on " + port->address +
                   ": another program has the port, or the address is not this host's"
             : "cannot listen on " + backend.home.Address());
  }
  backend.engine.WatchHealth([health = parts_->server->GetHealthCheckService()](bool serving) {
    health->SetServingStatus(serving);
  });
}

Server::~Server() {
  parts_->backend.engine.Stop();
  parts_->Shutdown();
  std::error_code ignored;
  fs::remove(parts_->backend.home.Socket(), ignored);
}

}  // namespace qaas
