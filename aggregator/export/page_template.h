#pragma once

#include <string_view>

namespace qaas {

// aggregator/web as one HTML file, with a comment where the report goes. Made by the build.
std::string_view PageTemplate();

}  // namespace qaas
