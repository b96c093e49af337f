// The keys that say how many ranks and threads run where, and what starts them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

// Of threads, ranks or jobs.
std::uint32_t ReadCount(const YamlNode& node);
pb::Run::Placement ReadPlacement(const YamlNode& node);
// Fails where no node could have that many cores.
void CheckCores(const YamlNode& where, std::uint64_t ranks, std::uint32_t threads);

// From the keys `ranks`, `threads` and `placement`. What `map` leaves out stays as in `layout`.
pb::Layout ReadLayout(const YamlMap& map, pb::Layout layout);

// Empty for the default.
std::string ReadLauncher(const YamlNode& node);
// Fails where a command that is run once a rank would start ranks of its own.
void CheckStartsNoRanks(const YamlNode& command);

}  // namespace qaas
