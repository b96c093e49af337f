// Where a loop opens in its source. Compilers place remarks there, though such lines often have
// no instruction, and so are missing from a profile.
#pragma once

#include <cstdint>
#include <optional>

#include "common/text.h"

namespace qaas {

// A `for`, `while` or `do`, with the directives above it. Lines count from 1.
struct LoopHead {
  std::uint32_t directives = 0;
  std::uint32_t statement = 0;
};

// The head on this very line.
std::optional<LoopHead> HeadAt(const Strings& source, std::uint32_t line);
// That, or the head whose body directly holds the line, going by indentation.
std::optional<LoopHead> HeadAround(const Strings& source, std::uint32_t line);

}  // namespace qaas
