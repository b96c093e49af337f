// The names that pass between command line, controller and nodes.
#pragma once

#include <cstddef>
#include <string_view>

namespace qaas {

// The owner of the admin's campaigns, and of all those of a private controller.
inline constexpr std::string_view kAdminName = "admin";
// The variant that is built as the project ships.
inline constexpr const char* kOriginalVariant = "orig";
inline constexpr int kHighestPriority = 1000;
inline constexpr std::size_t kMostLabels = 64;

// Of a user, account, node or label. It is safe in a path, a metric and a terminal.
inline bool IsPlainName(std::string_view name) {
  return !name.empty() && name.size() <= 64 && name[0] != '.' && name[0] != '-' &&
         name.find_first_not_of(
             "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@") == name.npos;
}

inline constexpr std::string_view kPlainNameRule =
    "at most 64 letters, digits and ._-@, with no dot or dash first";

}  // namespace qaas
