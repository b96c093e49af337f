#pragma once

#include <vector>

#include "cli/campaign/studies.h"
#include "cli/campaign/variant_list.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Fails where a variant's var changes nothing, or where something that will be built lacks a var
// that the campaign's commands use. Braces around any other word are no placeholder.
void CheckVarUses(const pb::Campaign& campaign, const VariantList& list);

// Fails where a point's var changes nothing, or where a point has no value for one that the run
// uses.
void CheckPointVars(const pb::Campaign& campaign, const std::vector<ListedStudy>& studies);

// Fails where the build uses a placeholder whose value a study changes.
void CheckOneBuildServesAllPoints(const pb::Campaign& campaign, const YamlMap& build);
void CheckOneBuildServesAllWorkloads(const pb::Campaign& campaign, const YamlMap& build);

// Fails where the run names the program or a path, but has no way to the variant's build.
void CheckRunsOwnProgram(const pb::Campaign& campaign, const YamlNode& command);

// Fails for a {name} that is one typing error away from a built-in placeholder.
void CheckPlaceholderSpelling(const pb::Campaign& campaign, const YamlNode& command);

}  // namespace qaas
