#pragma once

#include <string>

#include "common/text.h"

namespace qaas {

// In the controller's own certificate, so that access files hold whatever address leads to it.
inline constexpr const char* kOwnServerName = "qaas-controller";

// Both in PEM.
struct KeyPair {
  // The server's own, then any that lead to its authority.
  std::string certificates;
  std::string key;
};

// A certificate that vouches for itself and for nothing else, for these host names and addresses.
KeyPair MakeKeyPair(const Strings& hosts);
// Without any key or other text that is among them.
std::string CertificatesAlone(const std::string& pem);
// Empty where a server can use it.
std::string FaultIn(const KeyPair& keys);
// Empty where a client that trusts `authority` would take it for `host`. Without an authority, the
// system's count.
std::string WhyUntrusted(const KeyPair& keys, const std::string& authority,
                         const std::string& host);

}  // namespace qaas
