// A shared controller's settings file. configs/controller.yaml explains each key.
#pragma once

#include <optional>
#include <string>

#include "common/daemon/log.h"
#include "common/files.h"
#include "controller/coordinate/policy.h"
#include "controller/service/gate.h"
#include "controller/slurm/commands.h"
#include "controller/tls/key_pair.h"

namespace qaas {

struct Endpoint {
  // An IPv6 address has no brackets here.
  std::string host;
  int port = 0;

  std::string Text() const;
};

struct SiteTls {
  KeyPair keys;
  // Empty: the system's.
  std::string authority;
  // "FILE:LINE".
  std::string location;
};

struct ControllerSettings {
  std::optional<Endpoint> listen;
  // What access files say, where that is not `listen`.
  std::optional<Endpoint> address;
  std::optional<Endpoint> dashboard;
  std::optional<SiteTls> tls;
  Severity log = Severity::kInfo;
  Policy policy;
  RequestLimits requests;
  SlurmSite slurm;
};

// Each may be empty. The two options go over the file's keys.
struct ControllerOptions {
  std::string file;
  std::string listen;
  std::string dashboard;
};

// Throws UserError, naming file, line and cause.
ControllerSettings ReadControllerSettings(const ControllerOptions& options);

}  // namespace qaas
