// The key `scaling`.
#pragma once

#include <optional>
#include <vector>

#include "common/yaml/yaml_node.h"
#include "proto/campaign.pb.h"

namespace qaas {

struct ListedStudy {
  pb::Study study;
  YamlNode node;
  // The entry of each of its explicit points.
  std::vector<YamlNode> points;
};

// Whether a study or a point gives ranks, which turns MPI on for the whole campaign.
bool GivesRanks(const std::optional<YamlNode>& scaling);

// What a study leaves out comes from `run`.
std::vector<ListedStudy> ReadStudies(const std::optional<YamlNode>& scaling, const pb::Run& run);

}  // namespace qaas
