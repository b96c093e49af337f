// The fields that a message has for each language.
#pragma once

#include "common/language.h"
#include "proto/recipe.pb.h"

namespace qaas {

// Its path is empty where the toolchain has none.
inline const pb::Tool& ToolOf(const pb::Toolchain& toolchain, Language language) {
  if (language == Language::kC) return toolchain.c();
  return language == Language::kCxx ? toolchain.cxx() : toolchain.fortran();
}

inline pb::Tool& MutableToolOf(pb::Toolchain& toolchain, Language language) {
  if (language == Language::kC) return *toolchain.mutable_c();
  return language == Language::kCxx ? *toolchain.mutable_cxx() : *toolchain.mutable_fortran();
}

// Without those for all languages.
inline const auto& FlagsOnlyFor(const pb::Flags& flags, Language language) {
  if (language == Language::kC) return flags.c();
  return language == Language::kCxx ? flags.cxx() : flags.fortran();
}

}  // namespace qaas
