#pragma once

#include <string>

namespace qaas {

// Of the folder that a blob is unpacked to. Files that belong to it start with the same.
inline std::string UnpackedName(const std::string& digest) { return digest.substr(0, 24); }

}  // namespace qaas
