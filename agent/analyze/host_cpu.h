#pragma once

#include <string>

namespace qaas {

// As -march spells it: "znver3". "generic" for one that LLVM does not know.
std::string HostCpuName();

}  // namespace qaas
