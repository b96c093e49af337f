#include "agent/process/disk_guard.h"

#include <algorithm>
#include <cstdint>

namespace qaas {

std::function<std::string()> DiskGuard(const fs::path& folder) {
  constexpr std::uintmax_t kMostReserve = 1 << 30;
  const std::uintmax_t reserve = std::min(kMostReserve, fs::space(folder).available / 4);
  return [folder, reserve]() -> std::string {
    std::error_code error;
    const std::uintmax_t available = fs::space(folder, error).available;
    if (error || available >= reserve) return "";
    return "the disk of its folder was nearly full; set QAAS_SCRATCH to a larger one";
  };
}

}  // namespace qaas
