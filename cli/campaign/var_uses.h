#pragma once

#include "cli/campaign/variant_list.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Fails where a variant's var changes nothing, or where something that will be built lacks a var
// that the campaign's commands use. Braces around any other word are no placeholder.
void CheckVarUses(const pb::Campaign& campaign, const VariantList& list);

// Fails where the run names the program, but would find another copy than the variant's.
void CheckRunsOwnProgram(const pb::Campaign& campaign, const YamlNode& command);

}  // namespace qaas
