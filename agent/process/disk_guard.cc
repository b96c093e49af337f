#include "agent/process/disk_guard.h"

#include <algorithm>
#include <stdexcept>

namespace qaas {

DiskGuard::DiskGuard(fs::path folder)
    : folder_(std::move(folder)),
      reserve_(std::clamp<std::uintmax_t>(fs::space(folder_).available / 4, 4 << 20, 1 << 30)) {}

std::string DiskGuard::operator()() const {
  std::error_code error;
  const std::uintmax_t available = fs::space(folder_, error).available;
  if (error || available >= reserve_) return "";
  return "the disk of its folder was nearly full; set QAAS_SCRATCH to a larger one";
}

void DiskGuard::ThrowIfStillFull() const {
  if ((*this)().empty()) return;
  throw std::runtime_error(
      "the disk of the work folders is nearly full; free some space or set QAAS_SCRATCH, then use "
      "`qaas resume`");
}

}  // namespace qaas
