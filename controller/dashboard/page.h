#pragma once

#include <string_view>

namespace qaas {

// aggregator/web's dashboard as one HTML file, which holds no data. Made by the build.
std::string_view DashboardPage();

}  // namespace qaas
