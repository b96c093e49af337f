#include "common/rpc/channel.h"

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/version_info.h>

#define QAAS_GRPC_LOGS_THROUGH_ABSEIL (GRPC_CPP_VERSION_MAJOR > 1 || GRPC_CPP_VERSION_MINOR >= 65)
#if QAAS_GRPC_LOGS_THROUGH_ABSEIL
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink_registry.h>
#endif

#include <array>
#include <mutex>

#include "common/text.h"

namespace qaas {
namespace {

using grpc::StatusCode;

constexpr std::array kRefusalCodes = {
    std::pair(Refusal::Kind::kUnknownToken, StatusCode::UNAUTHENTICATED),
    std::pair(Refusal::Kind::kForbidden, StatusCode::PERMISSION_DENIED),
    std::pair(Refusal::Kind::kOverLimit, StatusCode::OUT_OF_RANGE),
    std::pair(Refusal::Kind::kTooFast, StatusCode::ABORTED),
    std::pair(Refusal::Kind::kOtherVersion, StatusCode::FAILED_PRECONDITION)};

// A status travels in a header, which has a limit.
grpc::Status Failure(StatusCode code, const std::exception& error) {
  return {code, ValidUtf8(std::string_view(error.what()).substr(0, 2000))};
}

// gRPC's words start with its own state, and end with the cause.
std::string PlainCause(const std::string& words) {
  if (MatchesAny({"*[Hh]andshake*", "*peer certificate*", "*ALPN*"}, words))
    return "its certificate is not the one that the access file names, or it is no qaas controller";
  return words.starts_with("failed to connect") ? words.substr(words.rfind(": ") + 2) : words;
}

}  // namespace

Peer::Peer(const Access& access) : token_(access.token) {
  // Room for the report of the largest campaign.
  constexpr int kLargestReply = 512 << 20;
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kLargestReply);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Or a new channel would inherit the back-off of one that failed.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // It would hold what it sends, for a second try.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (access.address.starts_with("unix:")) {
    channel_ =
        grpc::CreateCustomChannel(access.address, grpc::InsecureChannelCredentials(), arguments);
    return;
  }
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingMilliseconds);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (!access.server_name.empty()) arguments.SetSslTargetNameOverride(access.server_name);
  channel_ = grpc::CreateCustomChannel("dns:///" + access.address,
                                       grpc::SslCredentials({.pem_root_certs = access.authority}),
                                       arguments);
}

std::unique_ptr<grpc::ClientContext> Peer::NewCall() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->AddMetadata(kProtocolKey, kProtocol);
  if (!token_.empty()) context->AddMetadata(kTokenKey, kTokenPrefix + token_);
  return context;
}

grpc::Status StatusOf(const std::function<void()>& action) {
  try {
    action();
    return grpc::Status::OK;
  } catch (const Refusal& error) {
    for (const auto& [kind, code] : kRefusalCodes) {
      if (kind == error.kind()) return Failure(code, error);
    }
    throw;
  } catch (const UserError& error) {
    return Failure(StatusCode::INVALID_ARGUMENT, error);
  } catch (const ConnectionLost& error) {
    return Failure(StatusCode::UNAVAILABLE, error);
  } catch (const BlobLost& error) {
    return Failure(StatusCode::DATA_LOSS, error);
  } catch (const std::exception& error) {
    // Not INTERNAL or UNKNOWN, which gRPC gives for a broken connection too.
    return Failure(StatusCode::NOT_FOUND, error);
  }
}

void ThrowUnlessOk(const grpc::Status& status) {
  if (status.ok()) return;
  const std::string message = status.error_message();
  for (const auto& [kind, code] : kRefusalCodes) {
    if (code == status.error_code()) throw Refusal(kind, message);
  }
  switch (status.error_code()) {
    case StatusCode::INVALID_ARGUMENT:
      throw UserError(message);
    case StatusCode::DATA_LOSS:
      throw BlobLost(message);
    case StatusCode::NOT_FOUND:
      throw std::runtime_error(message);
    case StatusCode::UNIMPLEMENTED:
      throw Refusal(Refusal::Kind::kOtherVersion, "the controller is of another version of qaas");
    default:
      if (message.find("larger than max") != message.npos)
        throw Refusal(Refusal::Kind::kOverLimit, message);
      throw ConnectionLost(PlainCause(message));
  }
}

void SetUpGrpc(void (*sink)(const char* message)) {
  static void (*current)(const char*) = nullptr;
  current = sink;
  // Its own resolver knows no names from NIS, LDAP or mDNS.
  setenv("GRPC_DNS_RESOLVER", "native", 0);
  // Debian leaves this aid to debugging on, at a cost to every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#if QAAS_GRPC_LOGS_THROUGH_ABSEIL
  struct Forwarder : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      current(std::string(entry.text_message()).c_str());
    }
  };
  static std::once_flag once;
  std::call_once(once, [] {
    absl::InitializeLog();
    absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
    // Never destroyed, since gRPC's threads may outlive main.
    absl::AddLogSink(new Forwarder);
  });
#else
  gpr_set_log_function([](gpr_log_func_args* entry) { current(entry->message); });
#endif
}

}  // namespace qaas
