#pragma once

#include <string_view>

namespace qaas {

// Of libm, with a floating-point argument and a vector version: "exp", "sqrtf".
bool IsMathsFunction(std::string_view name);

}  // namespace qaas
