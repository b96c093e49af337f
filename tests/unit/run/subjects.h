#pragma once

#include <string_view>

#include "common/files.h"

namespace qaas {

// Compiles C source into `output`, which it returns. `flags` is a line of words.
fs::path Compile(const fs::path& output, std::string_view source, std::string_view flags = "");

}  // namespace qaas
