#pragma once

#include <array>
#include <utility>

#include "common/text.h"

namespace qaas {

// Kinds of flag, as globs. They hold for all families, since a project's flags were written for
// whichever compiler its authors had.
struct FlagRules {
  // A variant's flags replace these kinds.
  Strings optimisation;
  Strings relaxed_math;
  Strings lto;
  // ...but these only where the project gives them throughout.
  Strings target_cpu;
  Strings target_extension;

  Strings strict_math;
  Strings openmp;
  Strings link_only;
  // Unused on a link, which -Werror makes an error.
  Strings compile_only;
  // The project's own requests for remarks, which would divert ours.
  Strings remarks;
  // Take the next argument as their value.
  Strings with_value;
  // Globs over a path in the build: the work of a configure step, not of the program.
  Strings probe_paths;
};

inline constexpr std::array kFlagRuleLists = {
    std::pair{"optimisation", &FlagRules::optimisation},
    std::pair{"relaxed_math", &FlagRules::relaxed_math},
    std::pair{"lto", &FlagRules::lto},
    std::pair{"target_cpu", &FlagRules::target_cpu},
    std::pair{"target_extension", &FlagRules::target_extension},
    std::pair{"strict_math", &FlagRules::strict_math},
    std::pair{"openmp", &FlagRules::openmp},
    std::pair{"link_only", &FlagRules::link_only},
    std::pair{"compile_only", &FlagRules::compile_only},
    std::pair{"remarks", &FlagRules::remarks},
    std::pair{"with_value", &FlagRules::with_value},
    std::pair{"probe_paths", &FlagRules::probe_paths},
};

}  // namespace qaas
