#include "agent/analyze/host_cpu.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>

namespace qaas {

std::string HostCpuName() { return llvm::sys::getHostCPUName().str(); }

}  // namespace qaas
