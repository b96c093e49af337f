#include "cli/campaign/studies.h"

#include <fmt/format.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "cli/campaign/layout.h"
#include "cli/campaign/variant_keys.h"
#include "cli/campaign/variant_names.h"

namespace qaas {
namespace {

constexpr std::size_t kMostStudies = 20;
constexpr std::size_t kMostPoints = 200;

YamlMap StudyMap(const YamlNode& node) {
  return {node, {"threads", "ranks", "placement", "points", "mode", "variants"}, {"nodes"}};
}

YamlMap PointMap(const YamlNode& node) {
  return {node, {"ranks", "threads", "placement", "vars"}, {"nodes"}};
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

std::uint32_t Largest(const pb::Study::Counts& counts) {
  return counts.automatic() ? 1 : std::max(1U, std::ranges::max(counts.values()));
}

void ReadLists(const YamlMap& map, const pb::Run& run, pb::Study& study) {
  *study.mutable_ranks() = ReadCounts(map.Find("ranks"), run.ranks());
  *study.mutable_threads() = ReadCounts(map.Find("threads"), run.threads());
  if (const auto placement = map.Find("placement")) {
    ReadDistinct(*placement, ReadPlacement, study.mutable_placements());
  } else {
    study.add_placements(run.placement());
  }
  const pb::Study::Counts& ranks = study.ranks();
  const pb::Study::Counts& threads = study.threads();
  CheckCores(map.node(), Largest(ranks), Largest(threads));
  const int points = std::max(1, ranks.values_size()) * std::max(1, threads.values_size()) *
                     study.placements_size();
  CheckPointCount(map.node(), points);
  // A single thread has the same core in either placement.
  const bool one_core = Largest(ranks) == 1 && Largest(threads) == 1;
  if (!ranks.automatic() && !threads.automatic() && (points == 1 || one_core)) {
    map.node().Fail(
        "one layout shows no scaling; give `threads` or `ranks` a list such as [1, 2], or auto");
  }
}

pb::Layout ReadPoint(const YamlNode& node, const pb::Run& run) {
  const YamlMap map = PointMap(node);
  pb::Layout layout;
  layout.set_ranks(run.ranks());
  layout.set_threads(run.threads());
  layout.set_placement(run.placement());
  layout = ReadLayout(map, layout);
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
         std::ranges::any_of(study.points(), [&](const pb::Layout& point) {
           return point.ranks() != study.points(0).ranks();
         });
}

ListedStudy ReadStudy(const YamlNode& node, const pb::Run& run) {
  const YamlMap map = StudyMap(node);
  ListedStudy listed{.node = node};
  if (const auto points = map.Find("points")) {
    map.Forbid({"threads", "ranks", "placement"},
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
