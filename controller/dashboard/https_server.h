// HTTP/1.1 over TLS, within bounds. It knows nothing of what it serves.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "controller/dashboard/http.h"
#include "controller/tls/key_pair.h"

namespace qaas {

struct HttpLimits {
  std::uint32_t header_bytes = 16 << 10;
  // Past either of these, those that have kept the server waiting longest are closed. Refusing the
  // newest instead would let a few silent callers shut everybody out.
  std::size_t connections = 256;
  // Beside the largest response, which may have any size.
  std::size_t unsent_bytes = 64 << 20;
  std::chrono::milliseconds handshake = std::chrono::seconds(10);
  // For the whole of the next request, and so for an idle connection too.
  std::chrono::milliseconds request = std::chrono::seconds(30);
  std::chrono::milliseconds response = std::chrono::minutes(2);
};

// Answers from construction to destruction.
class HttpsServer {
 public:
  // Two threads call it. It may block, and must not throw.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Throws where it cannot have the port.
  HttpsServer(const std::string& host, int port, const KeyPair& keys, Handler handler,
              const HttpLimits& limits = {});
  ~HttpsServer();

  int port() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace qaas
