// C++ symbols. Both functions give nothing for a symbol that is not a mangled name.
#pragma once

#include <string>
#include <string_view>

#include "common/text.h"

namespace qaas {

// With parameters, template arguments and clone suffixes.
std::string DemangleItanium(std::string_view symbol);

// The scopes and last the function's own name, without any of those. An unnamed class is "".
Strings ItaniumScopes(std::string_view symbol);

}  // namespace qaas
