#include "common/maths_functions.h"

#include "common/text.h"

namespace qaas {

bool IsMathsFunction(std::string_view name) {
  static const Strings names = {"sqrt", "cbrt",  "hypot", "exp",  "exp2",  "exp10", "expm1", "log",
                                "log2", "log10", "log1p", "pow",  "sin",   "cos",   "tan",   "asin",
                                "acos", "atan",  "atan2", "sinh", "cosh",  "tanh",  "erf",   "erfc",
                                "fmin", "fmax",  "floor", "ceil", "sincos"};
  return Contains(names, name) ||
         (name.ends_with('f') && Contains(names, name.substr(0, name.size() - 1)));
}

}  // namespace qaas
