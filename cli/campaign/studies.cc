#include "cli/campaign/studies.h"

#include <fmt/format.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "cli/campaign/layout.h"
#include "cli/campaign/variant_keys.h"
#include "cli/campaign/variant_names.h"
#include "common/placement/placement.h"

namespace qaas {
namespace {

constexpr std::size_t kMostStudies = 20;
constexpr std::size_t kMostPoints = 200;

YamlMap StudyMap(const YamlNode& node) {
  return {node, {"threads", "ranks", "placement", "points", "nodes", "mode", "variants"}};
}

YamlMap PointMap(const YamlNode& node) {
  return {node, {"ranks", "threads", "placement", "nodes", "vars"}};
}

void CheckPointCount(const YamlNode& where, std::size_t count) {
  if (count <= kMostPoints) return;
  where.Fail(fmt::format("this makes {} points, and a study's limit is {}; list fewer", count,
                         kMostPoints));
}

// Appends to `values` what `read` makes of each item.
template <typename Field, typename Read>
void ReadDistinct(const YamlNode& list, Read read, Field* values) {
  if (list.Items().empty()) list.Fail("list at least one value, or remove the key");
  for (const YamlNode& item : list.Items()) {
    auto value = read(item);
    if (std::find(values->begin(), values->end(), value) != values->end())
      item.Fail(Quoted(item.Text()) + " is listed twice; remove one");
    values->Add(std::move(value));
  }
}

std::uint32_t ReadListedCount(const YamlNode& item) {
  if (item.kind() != YamlNode::Kind::kText) return ReadCount(item);
  const std::string word(Trim(item.Text()));
  if (word == "auto") item.Fail("write auto alone, and not in a list");
  if (!MatchesAny({"[0-9]*", "-[0-9]*"}, word) || MatchesAny({"?*[ ,;-]*", "*..*"}, word)) {
    item.Fail("expected auto, a number, or a list such as [1, 2, 4], found " + Quoted(word));
  }
  return ReadCount(item);
}

pb::Study::Counts ReadCounts(const std::optional<YamlNode>& node, std::uint32_t otherwise) {
  pb::Study::Counts counts;
  if (!node) {
    counts.add_values(otherwise);
  } else if (node->kind() == YamlNode::Kind::kText && node->Text() == "auto") {
    counts.set_automatic(true);
  } else {
    CheckPointCount(*node, node->Items().size());
    ReadDistinct(*node, ReadListedCount, counts.mutable_values());
  }
  return counts;
}

void CheckHasRanks(const YamlNode& nodes, std::uint32_t count, std::uint32_t ranks) {
  if (count <= std::max(1U, ranks)) return;
  nodes.Fail(
      fmt::format("{} nodes need at least as many `ranks`, which count those of all nodes", count));
}

// Unless the ranks are listed, each node has as many as it has in the race.
void ReadNodesAndRanks(const YamlMap& map, const pb::Run& run, pb::Study& study) {
  const std::optional<YamlNode> nodes = map.Find("nodes");
  const std::optional<YamlNode> ranks = map.Find("ranks");
  if (nodes) {
    if (run.ranks() == 0)
      nodes->Fail("only MPI runs across nodes; give `ranks`, here or under `run`");
    CheckPointCount(*nodes, nodes->Items().size());
    ReadDistinct(*nodes, ReadCount, study.mutable_nodes());
  } else if (run.nodes() > 1) {
    study.add_nodes(run.nodes());
  }
  const std::uint32_t own = std::max(1U, run.nodes());
  const bool follow_nodes = nodes && !ranks;
  if (follow_nodes && run.ranks() % own != 0) {
    nodes->Fail(
        fmt::format("the race's {} ranks do not fill its {} nodes evenly; list the `ranks` too",
                    run.ranks(), own));
  }
  *study.mutable_ranks() = ReadCounts(ranks, follow_nodes ? run.ranks() / own : run.ranks());
  study.set_ranks_per_node(!study.nodes().empty() && (follow_nodes || study.ranks().automatic()));
  if (nodes && !study.ranks_per_node())
    CheckHasRanks(*nodes, std::ranges::max(study.nodes()), Largest(study.ranks()));
}

void ReadLists(const YamlMap& map, const pb::Run& run, pb::Study& study) {
  ReadNodesAndRanks(map, run, study);
  *study.mutable_threads() = ReadCounts(map.Find("threads"), run.threads());
  if (const auto placement = map.Find("placement")) {
    ReadDistinct(*placement, ReadPlacement, study.mutable_placements());
  } else {
    study.add_placements(run.placement());
  }
  const pb::Study::Counts& ranks = study.ranks();
  const pb::Study::Counts& threads = study.threads();
  const std::uint64_t most_ranks = std::uint64_t{Largest(ranks)} *
                                   (study.ranks_per_node() ? std::ranges::max(study.nodes()) : 1);
  CheckCores(map.node(), most_ranks, Largest(threads));
  const int points = std::max(1, ranks.values_size()) * std::max(1, threads.values_size()) *
                     std::max(1, study.nodes_size()) * study.placements_size();
  CheckPointCount(map.node(), points);
  // A single thread has the same core in either placement.
  const bool one_core = most_ranks == 1 && Largest(threads) == 1;
  if (!ranks.automatic() && !threads.automatic() && (points == 1 || one_core)) {
    map.node().Fail(
        "one layout shows no scaling; give `threads`, `ranks` or `nodes` a list such as [1, 2]");
  }
}

pb::Layout ReadPoint(const YamlNode& node, const pb::Run& run) {
  const YamlMap map = PointMap(node);
  pb::Layout layout;
  layout.set_ranks(run.ranks());
  layout.set_threads(run.threads());
  layout.set_placement(run.placement());
  layout = ReadLayout(map, layout);
  if (const auto nodes = map.Find("nodes")) {
    layout.set_nodes(ReadCount(*nodes));
    CheckHasRanks(*nodes, layout.nodes(), layout.ranks());
  } else {
    layout.set_nodes(std::min(run.nodes(), layout.ranks()));
  }
  if (layout.nodes() == 1) layout.clear_nodes();
  for (const auto& [name, value] : map.OrNothing("vars").Entries()) {
    CheckVarName(value, name);
    (*layout.mutable_vars())[name] = value.Text();
  }
  return layout;
}

void ReadPoints(const YamlNode& list, const pb::Run& run, pb::Study& study) {
  CheckPointCount(list, list.Items().size());
  for (const YamlNode& item : list.Items()) {
    const pb::Layout point = ReadPoint(item, run);
    if (std::ranges::any_of(study.points(), [&](const pb::Layout& earlier) {
          return google::protobuf::util::MessageDifferencer::Equals(earlier, point);
        })) {
      item.Fail("this point is listed twice, counting what it takes from `run`; remove one");
    }
    *study.add_points() = point;
  }
  if (study.points_size() < 2) list.Fail("one layout shows no scaling; list at least two points");
}

void ReadVariantNames(const YamlNode& node, pb::Study& study) {
  if (node.kind() == YamlNode::Kind::kText && node.Text() == "best") return;
  const auto read = [](const YamlNode& item) {
    std::string name = item.Line();
    CheckName(item, name, kLongestVariantName);
    return name;
  };
  ReadDistinct(node, read, study.mutable_variants());
  study.set_variants_location(node.location());
}

bool VariesRanks(const pb::Study& study) {
  return study.ranks().automatic() || study.ranks().values_size() > 1 ||
         (study.ranks_per_node() && study.nodes_size() > 1) ||
         std::ranges::any_of(study.points(), [&](const pb::Layout& point) {
           return point.ranks() != study.points(0).ranks();
         });
}

ListedStudy ReadStudy(const YamlNode& node, const pb::Run& run) {
  const YamlMap map = StudyMap(node);
  ListedStudy listed{.node = node};
  if (const auto points = map.Find("points")) {
    map.Forbid({"threads", "ranks", "placement", "nodes"},
               "cannot stand beside `points`; give it in each point, or under `run`");
    ReadPoints(*points, run, listed.study);
    listed.points = points->Items();
  } else {
    ReadLists(map, run, listed.study);
  }
  if (const auto mode = map.Find("mode")) {
    listed.study.set_weak(mode->OneOf({"strong", "weak"}) == "weak");
    if (listed.study.weak() && run.ranks() > 0 && !VariesRanks(listed.study)) {
      mode->Fail(
          "with MPI the work of a weak study grows with the ranks, and this one has one rank "
          "count; list several, or study the threads in a campaign without `ranks`");
    }
  }
  if (const auto variants = map.Find("variants")) ReadVariantNames(*variants, listed.study);
  return listed;
}

}  // namespace

bool GivesRanks(const std::optional<YamlNode>& scaling) {
  return scaling && std::ranges::any_of(scaling->Items(), [](const YamlNode& study) {
           const YamlMap map = StudyMap(study);
           return map.Find("ranks") ||
                  std::ranges::any_of(map.OrNothing("points").Items(), [](const YamlNode& point) {
                    return PointMap(point).Find("ranks").has_value();
                  });
         });
}

std::vector<ListedStudy> ReadStudies(const std::optional<YamlNode>& scaling, const pb::Run& run) {
  if (!scaling) return {};
  const std::vector<YamlNode> items = scaling->Items();
  if (items.empty()) scaling->Fail("give a study, such as {threads: auto}, or remove the key");
  if (items.size() > kMostStudies) {
    scaling->Fail(fmt::format("there are {} studies, and the limit is {}; list fewer", items.size(),
                              kMostStudies));
  }
  std::vector<ListedStudy> studies;
  studies.reserve(items.size());
  for (const YamlNode& item : items) studies.push_back(ReadStudy(item, run));
  return studies;
}

}  // namespace qaas
