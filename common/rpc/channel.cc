#include "common/rpc/channel.h"

#include <grpcpp/create_channel.h>

#include "common/errors.h"

namespace qaas {

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kLargestMessage);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Or a new channel would inherit the back-off of one that failed.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

grpc::Status StatusOf(const std::function<void()>& action) {
  try {
    action();
    return grpc::Status::OK;
  } catch (const UserError& error) {
    return {grpc::StatusCode::INVALID_ARGUMENT, error.what()};
  } catch (const std::exception& error) {
    return {grpc::StatusCode::INTERNAL, error.what()};
  }
}

void ThrowUnlessOk(const grpc::Status& status) {
  if (status.ok()) return;
  if (status.error_code() == grpc::StatusCode::INVALID_ARGUMENT)
    throw UserError(status.error_message());
  if (status.error_code() == grpc::StatusCode::INTERNAL)
    throw std::runtime_error(status.error_message());
  throw ConnectionLost("lost the controller (" + status.error_message() + ")");
}

}  // namespace qaas
