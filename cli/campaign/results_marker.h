#pragma once

#include <string_view>

namespace qaas {

// A file of this name marks a folder as one that qaas wrote: it may be written again, and is no
// part of any source.
inline constexpr std::string_view kResultsMarker = ".qaas-results";

}  // namespace qaas
