// Reading recipes and toolchains by language.
#pragma once

#include <string>

#include "common/shell.h"
#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/recipe.pb.h"
#include "toolchain/shim/language.h"

namespace qaas {

// Its path is empty where the toolchain has none.
const pb::Tool& ToolOf(const pb::Toolchain& toolchain, Language language);
pb::Tool& MutableToolOf(pb::Toolchain& toolchain, Language language);
// Null for the project's own compiler, whose name is empty.
const pb::Toolchain* FindToolchain(const pb::Recipe& recipe, const std::string& name);
// "gcc 12.2.0".
std::string Describe(const pb::Tool& tool);

// Empty: the language keeps the project's own.
Strings ReplacingFlags(const pb::Flags& flags, Language language);

// The variant's vars, {threads}, {ranks} and {nodes}.
Placeholders CommonPlaceholders(const pb::Campaign& campaign, const pb::Variant& variant);

}  // namespace qaas
