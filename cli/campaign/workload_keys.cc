#include "cli/campaign/workload_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "cli/campaign/checks.h"
#include "cli/campaign/fields.h"
#include "cli/campaign/layout.h"
#include "cli/campaign/queueing.h"
#include "cli/campaign/results_marker.h"
#include "cli/campaign/studies.h"
#include "cli/campaign/variant_names.h"

namespace qaas {
namespace {

constexpr std::size_t kMostWorkloads = 100;
constexpr std::size_t kLongestName = 60;

YamlMap RunMap(const YamlNode& node) {
  return {node,
          {"command", "train", "inputs", "prepare", "env", "threads", "ranks", "placement",
           "launcher", "exit_codes", "timeout"}};
}

pb::Run ReadRun(const YamlMap& map, bool scales_ranks) {
  pb::Run run;
  const std::optional<YamlNode> command = map.Find("command");
  run.set_command(command ? ReadCommand(*command) : "{executable}");
  if (const auto train = map.Find("train")) run.set_train(ReadCommand(*train));
  if (const auto prepare = map.Find("prepare")) run.set_prepare(ReadCommand(*prepare));
  Fill(run.mutable_env(), ReadEnvironment(map.OrNothing("env")));
  pb::Layout layout;
  layout.set_ranks(scales_ranks ? 1 : 0);
  layout.set_threads(1);
  layout = ReadLayout(map, layout);
  run.set_ranks(layout.ranks());
  run.set_threads(layout.threads());
  run.set_placement(layout.placement());
  if (run.ranks() == 0) {
    map.Forbid({"launcher"}, "there are no ranks to launch; give `ranks`, here or under `scaling`");
  } else {
    for (const char* key : {"command", "train"}) {
      if (const auto line = map.Find(key)) CheckStartsNoRanks(*line);
    }
  }
  if (const auto launcher = map.Find("launcher")) run.set_launcher(ReadLauncher(*launcher));
  if (const auto codes = map.Find("exit_codes")) {
    for (const YamlNode& code : codes->Items())
      run.add_exit_codes(static_cast<int>(code.Integer(0, 255)));
    if (run.exit_codes().empty()) codes->Fail("list at least one, or no run could pass");
  } else {
    run.add_exit_codes(0);
  }
  if (const auto timeout = map.Find("timeout")) run.set_timeout_seconds(timeout->Seconds());
  return run;
}

YamlNode CheckOf(const YamlMap& own, const YamlMap& top) {
  for (const YamlMap* map : {&own, &top}) {
    if (const auto check = map->Find("check")) return *check;
  }
  own.node().Fail(
      "the key 'check' is missing; say how to tell a right answer, or write `check: exit-code`");
}

YamlMap RunOver(const YamlMap& own, const YamlMap& common) {
  std::vector<YamlNode::Entry> entries = own.node().Entries();
  for (YamlNode::Entry& entry : common.node().Entries()) {
    if (!own.Find(entry.first)) entries.push_back(std::move(entry));
  }
  return RunMap(YamlNode::OfMap(own.node().location(), std::move(entries)));
}

}  // namespace

std::vector<ListedWorkload> ListWorkloads(const YamlMap& top) {
  const YamlMap common = RunMap(top.OrNothing("run"));
  const std::optional<YamlNode> node = top.Find("workloads");
  if (!node) return {{"", common, CheckOf(top, top), top.OrNothing("metric")}};
  if (node->kind() == YamlNode::Kind::kMap &&
      std::ranges::count(node->Entries(), "name", &YamlNode::Entry::first) == 0)
    node->Fail("write a list, as in [{name: small, run: {...}}]");
  const std::vector<YamlNode> items = node->Items();
  if (items.empty()) node->Fail("list at least one, or remove the key");
  if (items.size() > kMostWorkloads)
    node->Fail(fmt::format("there are {}; the limit is {}", items.size(), kMostWorkloads));
  std::vector<ListedWorkload> listed;
  std::set<std::string> names;
  for (const YamlNode& item : items) {
    const YamlMap own(item, {"name", "run", "check", "metric"});
    const YamlNode name = own.Require("name");
    CheckName(name, name.Line(), kLongestName);
    if (IsResultsName(name.Line())) name.Fail("the results folder uses this name; choose another");
    if (!names.insert(boost::to_lower_copy(name.Line())).second)
      name.Fail("two workloads are called " + Quoted(name.Line()));
    const YamlMap run = RunMap(own.OrNothing("run"));
    run.Forbid({"train"}, "the workloads share their builds; give `train` to the campaign's `run`");
    listed.push_back({name.Line(), RunOver(run, common), CheckOf(own, top),
                      own.Find("metric").value_or(top.OrNothing("metric")),
                      run.Find("inputs").has_value()});
  }
  return listed;
}

pb::Workload ReadWorkload(const ListedWorkload& listed, const YamlMap& top) {
  pb::Workload workload;
  workload.set_name(listed.name);
  *workload.mutable_run() = ReadRun(listed.run, GivesRanks(top.Find("scaling")));
  Fill(workload.mutable_checks(), ReadChecks(listed.check));
  Fill(workload.mutable_metrics(), ReadMetrics(listed.metric));
  ReadNodeCount(top, listed.run, *workload.mutable_run());
  return workload;
}

}  // namespace qaas
