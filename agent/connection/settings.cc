#include "agent/connection/settings.h"

#include <fmt/format.h>

#include "common/account.h"
#include "common/errors.h"
#include "common/names.h"
#include "common/yaml/labels.h"
#include "common/yaml/yaml_file.h"

namespace qaas {
namespace {

std::string ReadName(const YamlNode& node) {
  if (!IsPlainName(node.Line())) node.Fail(fmt::format("a node's name has {}", kPlainNameRule));
  return node.Line();
}

}  // namespace

AgentSettings ReadAgentSettings(const AgentOptions& options, const Environment& environment) {
  AgentSettings settings{.allocated = options.allocated,
                         .job = OwnJobIn(environment),
                         .access = {options.private_address},
                         .home = fs::absolute(options.home),
                         .name = HostName(),
                         .scratch = Lookup(environment, "QAAS_SCRATCH")};
  if (!options.private_address.empty()) {
    if ((options.access_file + options.name + options.file).empty()) return settings;
    throw UserError("--private takes no option but --home");
  }
  if (options.access_file.empty())
    throw UserError("give --access FILE, with the agent.access of the controller's home");

  settings.shared = true;
  const YamlMap top(options.file.empty() ? YamlNode::OfNothing("") : ReadYamlFile(options.file),
                    {"name", "labels", "scratch", "cache", "reserve", "log"});
  if (const auto name = top.Find("name")) settings.name = ReadName(*name);
  if (!options.name.empty()) settings.name = ReadName(YamlNode::OfText("--name", options.name));
  settings.labels = ReadLabels(top.OrNothing("labels"));
  for (const auto& [label, value] : top.OrNothing("labels").Entries()) {
    if (Contains(Strings{"name", "class", "arch"}, label))
      value.Fail("every node has this label already; call yours something else");
  }
  if (const auto scratch = top.Find("scratch"))
    settings.scratch = fs::absolute(fs::path(options.file).parent_path() / scratch->Line());
  const YamlMap cache(top.OrNothing("cache"), {"size", "keep"});
  if (const auto size = cache.Find("size")) settings.cache.bytes = size->Size();
  if (const auto keep = cache.Find("keep")) settings.cache.keep_seconds = keep->Seconds();
  const std::optional<YamlNode> reserve = top.Find("reserve");
  settings.reserve_bytes = reserve ? reserve->Size() : 64 << 20;
  const std::optional<YamlNode> log = top.Find("log");
  settings.log = log ? ReadSeverity(*log) : Severity::kInfo;
  settings.access = ReadAccessFile(options.access_file);
  settings.access_file = fs::absolute(options.access_file);
  return settings;
}

}  // namespace qaas
