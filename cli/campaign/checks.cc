#include "cli/campaign/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/campaign/fields.h"
#include "common/errors.h"
#include "common/patterns/pattern.h"

namespace qaas {
namespace {

// The keys that may stand beside the one that gives a check its kind.
const std::map<std::string, Strings>& OptionsByKind() {
  static const std::map<std::string, Strings> options = {
      {"value", {"in", "match", "relative", "absolute", "below", "above", "equals"}},
      {"contains", {"in"}},
      {"lacks", {"in"}},
      {"same", {"as", "relative", "absolute"}},
      {"command", {"once"}}};
  return options;
}

std::string ReadPattern(const YamlNode& node) {
  std::string expression = node.Line();
  std::size_t groups = 0;
  try {
    groups = Pattern(expression).group_count();
  } catch (const UserError& error) {
    node.Fail(error.what());
  }
  if (groups > 1) {
    node.Fail(fmt::format(
        "the pattern has {} groups; keep the value's, and write the others as (?:...)", groups));
  }
  return expression;
}

std::string ReadOutput(const std::optional<YamlNode>& node) {
  if (!node) return "stdout";
  const std::string written = node->Line();
  const std::string path = InnerPath(*node, written, "the run's folder");
  // "./stdout" is a file of that name.
  return path == "stdout" || path == "stderr" ? written : path;
}

pb::Match ReadMatch(const YamlNode& node, const Strings& choices) {
  const std::string word = node.OneOf(choices);
  return word == "all" ? pb::MATCH_ALL : word == "first" ? pb::MATCH_FIRST : pb::MATCH_LAST;
}

template <typename Message>
void ReadTolerance(const YamlMap& map, Message& message) {
  if (const auto node = map.Find("relative")) {
    const double share = node->Percentage() ? *node->Percentage() : node->Number();
    if (share < 0 || share >= 1) node->Fail("must be at least 0 and below 1, such as 1e-9 or 0.1%");
    message.mutable_tolerance()->set_relative(share);
  }
  if (const auto node = map.Find("absolute")) {
    if (node->Number() < 0) node->Fail("cannot be negative");
    message.mutable_tolerance()->set_absolute(node->Number());
  }
}

pb::Check::Value ReadValueCheck(const YamlMap& map) {
  pb::Check::Value value;
  value.set_pattern(ReadPattern(map.Require("value")));
  if (const auto node = map.Find("match"))
    value.set_match(ReadMatch(*node, {"all", "first", "last"}));
  if (const auto node = map.Find("below")) value.set_below(node->Number());
  if (const auto node = map.Find("above")) value.set_above(node->Number());
  if (const auto node = map.Find("equals")) value.set_equals(node->Line());
  if (value.has_below() || value.has_above()) {
    map.Forbid({"relative", "absolute", "equals"}, "has no meaning beside `below` or `above`");
  }
  if (value.has_below() && value.has_above() && value.above() >= value.below()) {
    map.node().Fail(fmt::format("no value is above {} and below {}", value.above(), value.below()));
  }
  ReadTolerance(map, value);
  return value;
}

std::string KindOf(const YamlMap& map) {
  std::string kind;
  for (const auto& [key, value] : map.node().Entries()) {
    if (!OptionsByKind().contains(key)) continue;
    if (!kind.empty())
      value.Fail("cannot share a check with `" + kind + "`; start another with '-'");
    kind = key;
  }
  if (kind.empty()) map.node().Fail("needs one of: value, contains, lacks, same, command");
  const Strings& options = OptionsByKind().at(kind);
  for (const auto& [key, value] : map.node().Entries()) {
    if (key != kind && !Contains(options, key)) {
      value.Fail(fmt::format("has no meaning in a `{}` check, which takes: {}", kind,
                             Join(options, ", ")));
    }
  }
  return kind;
}

pb::Check ReadCheck(const YamlNode& node) {
  Strings keys;
  for (const auto& [kind, options] : OptionsByKind()) {
    keys.push_back(kind);
    for (const std::string& option : options) {
      if (!Contains(keys, option)) keys.push_back(option);
    }
  }
  const YamlMap map(node, keys);
  const std::string kind = KindOf(map);
  const YamlNode subject = map.Require(kind);
  pb::Check check;
  if (kind == "command") {
    check.mutable_command()->set_command(ReadCommand(subject));
    if (const auto once = map.Find("once")) check.mutable_command()->set_once(once->Boolean());
    return check;
  }
  check.set_in(ReadOutput(kind == "same" ? subject : map.Find("in")));
  if (kind == "value") {
    *check.mutable_value() = ReadValueCheck(map);
  } else if (kind == "contains") {
    check.set_contains(subject.Line());
  } else if (kind == "lacks") {
    check.set_lacks(subject.Line());
  } else {
    pb::Check::Same& same = *check.mutable_same();
    if (const auto as = map.Find("as")) {
      same.set_format(as->OneOf({"f32", "f64"}) == "f32" ? pb::Check::Same::F32
                                                         : pb::Check::Same::F64);
    }
    ReadTolerance(map, same);
  }
  return check;
}

// Absent unless the unit leaves no doubt: the wrong guess would crown the slowest variant.
std::optional<bool> HigherIsBetter(const YamlMap& map, const std::string& unit) {
  if (const auto better = map.Find("better")) return better->OneOf({"higher", "lower"}) == "higher";
  if (unit.ends_with("/s")) return true;
  if (Contains(Strings{"ns", "us", "ms", "s", "sec", "seconds"}, unit)) return false;
  return std::nullopt;
}

}  // namespace

std::vector<pb::Check> ReadChecks(const YamlNode& node) {
  if (node.Items().empty()) node.Fail("list at least one check, or write `check: exit-code`");
  std::vector<pb::Check> checks;
  for (const YamlNode& item : node.Items()) {
    if (item.kind() != YamlNode::Kind::kText) {
      checks.push_back(ReadCheck(item));
    } else if (item.Line() != "exit-code") {
      item.Fail(fmt::format("expected 'exit-code' or a check such as {{contains: TEXT}}, found {}",
                            Quoted(item.Line())));
    }
  }
  return checks;
}

std::vector<pb::Metric> ReadMetrics(const YamlNode& node) {
  constexpr std::size_t kMostMetrics = 100;
  if (node.Items().size() > kMostMetrics) node.Fail(fmt::format("the limit is {}", kMostMetrics));
  std::vector<pb::Metric> metrics;
  for (const YamlNode& item : node.Items()) {
    const YamlMap map(item, {"name", "value", "in", "match", "unit", "better"});
    const bool ranks = metrics.empty();
    pb::Metric metric;
    metric.set_name(ranks ? "metric" : fmt::format("metric{}", metrics.size() + 1));
    if (const auto name = map.Find("name")) metric.set_name(name->Line());
    if (std::ranges::count(metrics, metric.name(), &pb::Metric::name) > 0) {
      item.Fail("two metrics are called " + Quoted(metric.name()));
    }
    metric.set_pattern(ReadPattern(map.Require("value")));
    metric.set_in(ReadOutput(map.Find("in")));
    const std::optional<YamlNode> match = map.Find("match");
    metric.set_match(match ? ReadMatch(*match, {"first", "last"}) : pb::MATCH_LAST);
    if (const auto unit = map.Find("unit")) metric.set_unit(unit->Line());
    const std::optional<bool> higher = HigherIsBetter(map, metric.unit());
    if (ranks && !higher) item.Fail("say which way is faster: `better: higher` or `better: lower`");
    metric.set_higher_is_better(higher.value_or(true));
    metrics.push_back(std::move(metric));
  }
  return metrics;
}

}  // namespace qaas
