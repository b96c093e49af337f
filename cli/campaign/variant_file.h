#pragma once

#include <string>

#include "common/files.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"

namespace qaas {

// Throws UserError, naming file, line and cause.
pb::VariantFile ReadVariantFile(const fs::path& file, const Families& families);
std::string VariantFileText(const pb::VariantFile& file);

}  // namespace qaas
