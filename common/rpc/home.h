// A home is the folder that holds a user's campaigns. One controller at a time has it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/files.h"

namespace qaas {

// The exit code of a controller that finds its home taken.
inline constexpr int kHomeIsTaken = 75;
// A private controller's first line on standard output, once it answers. Any other is why it cannot
// start.
inline constexpr std::string_view kReadyLine = "ready\n";

class Home {
 public:
  // $QAAS_HOME, or qaas under $XDG_STATE_HOME.
  static Home OfUser();
  // Creates what is missing.
  explicit Home(const fs::path& folder,
                const std::string& remedy = "set QAAS_HOME to a folder of your own");

  const fs::path& folder() const { return folder_; }
  fs::path ControllerFolder() const { return folder_ / "controller"; }
  fs::path AgentFolder() const { return folder_ / "agent"; }
  fs::path LogFile() const { return ControllerFolder() / "log"; }
  // A shared controller's.
  fs::path AdminAccess() const { return folder_ / "admin.access"; }
  fs::path AgentAccess() const { return folder_ / "agent.access"; }
  fs::path Certificate() const { return folder_ / "controller.crt"; }
  fs::path PrivateKey() const { return ControllerFolder() / "tls.key"; }
  std::vector<fs::path> Credentials() const {
    return {AdminAccess(), AgentAccess(), Certificate(), PrivateKey()};
  }
  // Not within the home, whose path may be too long for a socket, or on NFS.
  fs::path Socket() const;
  std::string Address() const { return "unix:" + Socket().string(); }

  // Not open if another controller has the home.
  Descriptor Claim() const;
  // The host whose controller has it. Empty for a moment after that controller's claim.
  std::optional<std::string> Holder() const;

 private:
  fs::path folder_;
};

}  // namespace qaas
