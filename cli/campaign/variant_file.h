#pragma once

#include <string>

#include "common/files.h"
#include "proto/recipe.pb.h"

namespace qaas {

// Throws UserError, naming file, line and cause.
pb::VariantFile ReadVariantFile(const fs::path& file);
std::string VariantFileText(const pb::VariantFile& file);

}  // namespace qaas
