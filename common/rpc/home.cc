#include "common/rpc/home.h"

#include <unistd.h>

#include "common/account.h"
#include "common/blobs/digest.h"
#include "common/environment.h"
#include "common/errors.h"
#include "common/file_lock.h"
#include "common/installation.h"

namespace qaas {

Home Home::OfUser() {
  const Environment environment = CurrentEnvironment();
  for (const auto& [variable, below] :
       {std::pair{"QAAS_HOME", "."}, {"XDG_STATE_HOME", "qaas"}, {"HOME", ".local/state/qaas"}}) {
    if (const fs::path folder = Lookup(environment, variable); !folder.empty())
      return Home(folder / below);
  }
  throw UserError("set QAAS_HOME to a folder in which qaas may keep its campaigns");
}

Home::Home(const fs::path& folder, const std::string& remedy) {
  try {
    fs::create_directories(folder);
    folder_ = fs::canonical(folder);
    MakePrivateFolder(ControllerFolder());
  } catch (const std::runtime_error& error) {
    throw UserError(std::string(error.what()) + "; " + remedy);
  }
}

fs::path Home::Socket() const {
  return RuntimeFolder() / (DigestOf(folder_.native()).substr(0, 16) + ".socket");
}

Descriptor Home::Claim() const {
  Descriptor lock = TryLock(ControllerFolder() / "lock");
  if (lock) {
    if (ftruncate(lock.get(), 0) != 0) ThrowErrno("cannot write in " + folder_.string());
    WriteAll(lock, HostName());
  }
  return lock;
}

std::optional<std::string> Home::Holder() const {
  const fs::path lock = ControllerFolder() / "lock";
  return IsLocked(lock) ? std::optional(ReadFile(lock)) : std::nullopt;
}

}  // namespace qaas
