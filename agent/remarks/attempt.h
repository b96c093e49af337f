// What a vectoriser said, in a form that is the same for all compilers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace qaas {

struct SourcePoint {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const SourcePoint&) const = default;
};

struct VectoriserMessage {
  SourcePoint point;
  std::string text;
};

// One try at one copy of a source loop. Inlining, templates and versioning each make copies.
struct VectoriserAttempt {
  // What of the loop `point` is.
  enum class Anchor {
    // Its `for`, `while` or `do`.
    kStart,
    // The test that ends it, where that has a line.
    kTest,
    // A test or, if it has several, the first statement of its body.
    kAnyStatement,
    // Likewise, of a loop that holds others.
    kOuterStatement,
  };

  SourcePoint point;
  Anchor anchor = Anchor::kStart;
  bool vectorised = false;
  // Why it failed, or how it succeeded; the most telling first. Empty where nothing was said.
  std::vector<VectoriserMessage> messages;
};

using VectoriserAttempts = std::vector<VectoriserAttempt>;

}  // namespace qaas
