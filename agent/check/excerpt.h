#pragma once

#include <string>
#include <string_view>

namespace qaas {

// A piece of output for a reason: quoted, printable, short and on one line. It is cut only between
// words, since half a secret could not be redacted.
std::string Excerpt(std::string_view text);

}  // namespace qaas
