#include "cli/campaign/profiling.h"

#include <fmt/format.h>

#include <map>

#include "cli/campaign/variant_names.h"

namespace qaas {
namespace {

void ReadChoice(const YamlNode& node, const pb::Campaign& campaign, pb::Profiling& profiling) {
  const std::map<std::string, pb::Profiling::Choice> words = {
      {"best", pb::Profiling::BEST}, {"all", pb::Profiling::ALL}, {"none", pb::Profiling::NONE}};
  if (node.kind() == YamlNode::Kind::kText && words.contains(node.Text())) {
    profiling.set_choice(words.at(node.Text()));
    return;
  }
  if (node.Items().empty()) node.Fail("give best, all, none or a list of variants");
  Strings known = {campaign.baseline()};
  for (const pb::Variant& variant : campaign.variants()) known.push_back(variant.name());
  profiling.set_choice(pb::Profiling::NAMED);
  profiling.set_location(node.location());
  for (const YamlNode& item : node.Items()) {
    const std::string name = item.Line();
    // A preset's variants are known only on the node, and each has an underscore.
    if (!Contains(known, name) && (campaign.presets().empty() || name.find('_') == name.npos)) {
      if (node.kind() == YamlNode::Kind::kList && words.contains(name)) {
        item.Fail(fmt::format("write {} alone, and not in a list", name));
      }
      if (node.kind() == YamlNode::Kind::kText) Append(known, Strings{"best", "all", "none"});
      item.Fail(fmt::format("no variant is called {}; {}", Quoted(name), Suggestion(name, known)));
    }
    CheckName(item, name, kLongestVariantName);
    profiling.add_names(name);
  }
}

}  // namespace

pb::Profiling ReadProfiling(const std::optional<YamlNode>& node, const pb::Campaign& campaign) {
  pb::Profiling profiling;
  profiling.set_choice(pb::Profiling::BEST);
  if (!node) return profiling;
  if (node->kind() != YamlNode::Kind::kMap) {
    ReadChoice(*node, campaign, profiling);
    return profiling;
  }
  const YamlMap map(*node, {"variants", "start"});
  if (const auto variants = map.Find("variants")) ReadChoice(*variants, campaign, profiling);
  if (profiling.choice() == pb::Profiling::NONE) map.Forbid({"start"}, "no variant is profiled");
  if (const auto start = map.Find("start")) profiling.set_start_seconds(start->Seconds());
  return profiling;
}

}  // namespace qaas
