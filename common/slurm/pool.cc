#include "common/slurm/pool.h"

#include <algorithm>

#include "common/patterns/pattern.h"
#include "common/yaml/labels.h"

namespace qaas {
namespace {

// The port is optional.
bool IsHostAndPort(const std::string& text) {
  if (!Pattern(R"(^[\w.-]+(?::[1-9]\d{0,4})?$)").Find(text)) return false;
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return true;
  const int port = std::stoi(text.substr(colon + 1));
  return port >= 1024 && port <= 59999;
}

std::string ReadOption(const YamlNode& node) {
  const std::string option(Trim(node.Line()));
  if (!MatchesAny({"--[a-z]*"}, option) || option.find(' ') < option.find('='))
    node.Fail("write each option in its long form, as in [--qos=long, --mem=0]");
  const std::string name = option.substr(0, option.find('='));
  // sbatch takes the start of an option's name for the whole.
  const auto is = [&](const std::string& whole) { return whole.starts_with(name); };
  if (std::ranges::any_of(Strings{"--partition", "--constraint", "--time", "--time-min",
                                  "--account", "--nodes", "--oversubscribe"},
                          is)) {
    node.Fail(name + " follows from other keys; use those");
  }
  if (std::ranges::any_of(Strings{"--job-name", "--array", "--wrap", "--wait", "--hold",
                                  "--clusters", "--requeue", "--test-only", "--quiet"},
                          is)) {
    node.Fail("with " + name + ", qaas could not follow the job; remove it");
  }
  return option;
}

void ReadSharing(const YamlMap& map, pb::Pool& pool) {
  const std::optional<YamlNode> exclusive = map.Find("exclusive");
  if (!exclusive || exclusive->Boolean()) {
    map.Forbid({"cpus"}, "whole nodes have all their CPUs; write `exclusive: false` too");
    return;
  }
  if (!map.Find("cpus")) exclusive->Fail("say with `cpus` how many to take of each node");
  pool.set_cpu_count(map.Require("cpus").Integer(1, 65'536));
}

double ReadTime(const std::optional<YamlNode>& node, double otherwise) {
  return node ? node->Seconds() : otherwise;
}

}  // namespace

pb::Pool ReadPool(const YamlNode& node, PoolOwner owner) {
  Strings keys = {"partition", "constraint", "time", "at_once", "exclusive",
                  "cpus",      "options",    "idle", "wait"};
  keys.emplace_back(owner == PoolOwner::kAdmin ? "labels" : "controller_host");
  const YamlMap map(node, keys);
  pb::Pool pool;
  if (const auto partition = map.Find("partition")) pool.set_partition(ReadSlurmName(*partition));
  if (const auto constraint = map.Find("constraint"))
    pool.set_constraint(std::string(Trim(constraint->Line())));
  for (const auto& [name, value] : ReadLabels(map.OrNothing("labels")))
    (*pool.mutable_labels())[name] = value;
  pool.set_time_seconds(ReadTime(map.Find("time"), 0));
  if (pool.time_seconds() > 0 && pool.time_seconds() < 60)
    map.Require("time").Fail("Slurm's shortest is 1m");
  const std::optional<YamlNode> at_once = map.Find("at_once");
  pool.set_at_once(at_once ? at_once->Integer(1, 1000) : owner == PoolOwner::kAdmin ? 4 : 1);
  ReadSharing(map, pool);
  for (const YamlNode& option : map.OrNothing("options").Items())
    pool.add_options(ReadOption(option));
  pool.set_idle_seconds(ReadTime(map.Find("idle"), 60));
  pool.set_wait_seconds(ReadTime(map.Find("wait"), 7 * 86400));
  if (const auto host = map.Find("controller_host")) {
    pool.set_controller_host(std::string(Trim(host->Line())));
    if (!IsHostAndPort(pool.controller_host()))
      host->Fail("expected HOST, or HOST:PORT with a port from 1024 to 59999");
  }
  return pool;
}

bool IsSlurmName(std::string_view name) {
  return !name.empty() && name.size() <= 200 && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-@+,").find(char(c)) != std::string::npos;
  });
}

std::string ReadSlurmName(const YamlNode& node) {
  std::string name(Trim(node.Line()));
  if (!IsSlurmName(name)) node.Fail("a name for Slurm has only letters, digits and ._-@+,");
  return name;
}

std::uint32_t MostNodesOf(const pb::Campaign& campaign) {
  std::uint32_t most = std::max(1U, campaign.run().nodes());
  for (const pb::Study& study : campaign.studies()) {
    for (const std::uint32_t nodes : study.nodes()) most = std::max(most, nodes);
    for (const pb::Layout& point : study.points()) most = std::max(most, point.nodes());
  }
  return most;
}

}  // namespace qaas
