#pragma once

#include <string>
#include <string_view>

#include "common/text.h"

namespace qaas {

// A file of this name marks a folder as one that qaas wrote: it may be written again, and is no
// part of any source.
inline constexpr std::string_view kResultsMarker = ".qaas-results";
// Likewise for a folder of references. It is not hidden, since some CI caches leave those out.
inline constexpr std::string_view kReferencesMarker = "qaas-references.txt";

// Whether a results folder may have a file or folder of this name for its own use.
inline bool IsResultsName(const std::string& name) {
  return MatchesAny({"best", "logs", "*.html", "*.json", "*.md", "*.xml", "*.csv"}, name);
}

}  // namespace qaas
