// A pool, as a controller's settings and a campaign file both write it.
#pragma once

#include <cstdint>
#include <string>

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

// A user's own pool is that of `qaas run --slurm`.
enum class PoolOwner { kAdmin, kUser };

// With its defaults, and without a name.
pb::Pool ReadPool(const YamlNode& node, PoolOwner owner);

// Of a partition or an account.
std::string ReadSlurmName(const YamlNode& node);
bool IsSlurmName(std::string_view name);

// Of the campaign's largest run.
std::uint32_t MostNodesOf(const pb::Campaign& campaign);

}  // namespace qaas
