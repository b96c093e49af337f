// Reading recipes and toolchains by language.
#pragma once

#include <string>

#include "common/by_language.h"
#include "common/language.h"
#include "common/shell.h"
#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/recipe.pb.h"

namespace qaas {

// The first that it has.
const pb::Tool& LeadingTool(const pb::Toolchain& toolchain);
// Null for the project's own compiler, whose name is empty.
const pb::Toolchain* FindToolchain(const pb::Recipe& recipe, const std::string& name);
// "gcc 12.2.0".
std::string Describe(const pb::Tool& tool);

// It asks nothing of the compiler, so it is right however it was built.
bool IsAsShipped(const pb::Variant& variant);
// Empty: the language keeps the project's own.
Strings ReplacingFlags(const pb::Flags& flags, Language language);

// Whether the run is told where the variant's build is. A library is found without that.
bool RunReachesBuild(const pb::Campaign& campaign, const pb::Variant& variant);

// {threads}, {ranks}, {nodes}, the variant's vars, and those that the race takes from a point.
Placeholders CommonPlaceholders(const pb::Campaign& campaign, const pb::Variant& variant);

}  // namespace qaas
