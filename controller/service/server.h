#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "common/rpc/home.h"
#include "controller/service/clients.h"
#include "controller/service/engine.h"
#include "controller/service/gate.h"
#include "controller/tls/key_pair.h"

namespace qaas {

// What the services work with.
struct Backend {
  const Home& home;
  Engine& engine;
  Gate& gate;
  // Only a private controller has the first, and only a shared one the second.
  Clients* clients = nullptr;
  std::function<std::string(const std::string& token, const std::string& holder)> access_file;
};

struct ServerParts;

struct TlsPort {
  // HOST:PORT.
  std::string address;
  KeyPair keys;
};

// Answers agents alone, and only on the port: a private controller's, for its Slurm jobs.
class AgentPort {
 public:
  AgentPort(const Backend& backend, const TlsPort& port);
  ~AgentPort();

  int port() const { return port_; }

 private:
  std::unique_ptr<ServerParts> parts_;
  int port_ = 0;
};

// Answers on the home's socket, and on the port, from construction to destruction. Its destructor
// stops the engine.
class Server {
 public:
  Server(const Backend& backend, const std::optional<TlsPort>& port);
  ~Server();

  // The one that was chosen for port 0 too.
  int port() const { return port_; }

 private:
  std::unique_ptr<ServerParts> parts_;
  int port_ = 0;
};

}  // namespace qaas
