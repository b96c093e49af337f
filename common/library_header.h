#pragma once

#include <string_view>

namespace qaas {

// Of a file that debug information names. In a campaign the project's own have relative paths.
inline bool IsLibraryHeader(std::string_view file) {
  return file.starts_with('/') && file.find("/include/") != std::string_view::npos;
}

}  // namespace qaas
