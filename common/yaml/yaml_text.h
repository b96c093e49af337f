#pragma once

#include <string>

namespace qaas {

// A YAML scalar of one line that reads back as these very bytes, in quotes only where needed.
std::string YamlText(const std::string& bytes);

}  // namespace qaas
