// An access file tells where a controller is, how to know it, and who is calling.
#pragma once

#include <string>

#include "common/files.h"

namespace qaas {

struct Access {
  // "unix:PATH", or "HOST:PORT", which is reached with TLS.
  std::string address;
  // Empty for a private controller.
  std::string token;
  // PEM. Empty: the system's authorities.
  std::string authority;
  // The name in the controller's certificate, where that is not the address's host.
  std::string server_name;
};

// Throws UserError. A file of the caller's that others could read is made private; another's is
// refused.
Access ReadAccessFile(const fs::path& file);
// `holder` is for its first line: "the user alice".
std::string AccessFileText(const Access& access, const std::string& holder);
// By its content, whatever it is called.
bool IsAccessFile(const fs::path& file);

}  // namespace qaas
