#include "controller/daemon/settings.h"

#include <fmt/format.h>

#include "common/account.h"
#include "common/errors.h"
#include "common/names.h"
#include "common/patterns/pattern.h"
#include "common/shell.h"
#include "common/slurm/pool.h"
#include "common/yaml/yaml_file.h"

namespace qaas {
namespace {

Endpoint ReadEndpoint(const YamlNode& node, int lowest_port) {
  const std::string text(Trim(node.Line()));
  if (!Pattern(R"(^(\[[0-9a-fA-F:.]+\]|[\w.-]+):\d{1,5}$)").Find(text))
    node.Fail("expected HOST:PORT, such as 0.0.0.0:7070, found " + Quoted(text));
  const std::size_t colon = text.rfind(':');
  Endpoint endpoint{text.starts_with('[') ? text.substr(1, colon - 2) : text.substr(0, colon),
                    std::stoi(text.substr(colon + 1))};
  if (endpoint.port < lowest_port || endpoint.port > 65'535)
    node.Fail(fmt::format("a port is from {} to 65535", lowest_port));
  return endpoint;
}

std::optional<Endpoint> ReadPort(const YamlMap& top, const std::string& key,
                                 const std::string& option) {
  const std::optional<YamlNode> node = top.Find(key);
  const std::optional<Endpoint> in_file =
      node ? std::optional(ReadEndpoint(*node, 0)) : std::nullopt;
  return option.empty() ? in_file : ReadEndpoint(YamlNode::OfText("--" + key, option), 0);
}

bool Says(const YamlNode& node, std::string_view word) {
  return node.kind() == YamlNode::Kind::kText && Trim(node.Text()) == word;
}

void ReadLimits(const YamlNode& node, UserLimits& limits) {
  constexpr int kMost = 1'000'000;
  const YamlMap map(node, {"nodes", "campaigns", "disk", "time"});
  const UserLimits none;
  if (const auto nodes = map.Find("nodes"))
    limits.nodes = Says(*nodes, "none") ? none.nodes : nodes->Integer(1, kMost);
  if (const auto count = map.Find("campaigns"))
    limits.campaigns = Says(*count, "none") ? none.campaigns : count->Integer(0, kMost);
  if (const auto disk = map.Find("disk"))
    limits.disk_bytes = Says(*disk, "none") ? none.disk_bytes : disk->Size();
  if (const auto time = map.Find("time"))
    limits.node_seconds = Says(*time, "none") ? none.node_seconds : time->Seconds();
}

void ReadRetention(const YamlNode& node, Policy& policy) {
  const YamlMap map(node, {"working_files", "campaigns", "uploads"});
  for (const auto& [key, seconds] : {std::pair("working_files", &policy.keep_working_files_seconds),
                                     std::pair("campaigns", &policy.keep_campaigns_seconds)}) {
    if (Says(map.OrNothing(key), "none")) map.Require(key).Fail("write `forever`, or a time");
    if (const auto age = map.Find(key))
      *seconds = Says(*age, "forever") ? INFINITY : age->Seconds();
  }
  if (const auto age = map.Find("uploads")) policy.keep_uploads_seconds = age->Seconds();
}

Policy ReadPolicy(const YamlMap& top) {
  Policy policy{.shared = true,
                .admin_account = OwnAccountName(),
                .limits = {.campaigns = 1000, .disk_bytes = std::uint64_t(100) << 30},
                .reserve_bytes = 256 << 20};
  if (const auto lease = top.Find("lease")) {
    policy.lease_seconds = lease->Seconds();
    if (policy.lease_seconds < 1 || policy.lease_seconds > 3600)
      lease->Fail("must be from 1s to 1h");
  }
  if (const auto attempts = top.Find("attempts")) policy.attempts = int(attempts->Integer(1, 1000));
  if (const auto reserve = top.Find("reserve")) policy.reserve_bytes = reserve->Size();
  ReadLimits(top.OrNothing("limits"), policy.limits);
  for (const auto& [name, limits] : top.OrNothing("users").Entries()) {
    if (!IsPlainName(name)) limits.Fail(fmt::format("a user's name has {}", kPlainNameRule));
    ReadLimits(limits, policy.limits_by_user[name] = policy.limits);
  }
  ReadRetention(top.OrNothing("retention"), policy);
  return policy;
}

SiteTls ReadTls(const YamlNode& node, const fs::path& folder) {
  const YamlMap map(node, {"certificate", "key", "ca"});
  const auto read = [&](const YamlNode& path) { return ReadTypedFile(folder / path.Line()); };
  SiteTls tls{.keys = {read(map.Require("certificate")), read(map.Require("key"))},
              .location = node.location()};
  if (const std::string fault = FaultIn(tls.keys); !fault.empty()) node.Fail(fault);
  if (const auto authority = map.Find("ca")) {
    // Every user gets this text, so nothing else that its file holds may come along.
    tls.authority = CertificatesAlone(read(*authority));
    if (tls.authority.empty()) authority->Fail("holds no certificate in PEM form");
  }
  return tls;
}

Strings ReadSubmitAs(const YamlNode& node) {
  if (node.Line().find("{user}") == std::string::npos)
    node.Fail("say with {user} whom to become, as in: sudo -n -u {user}");
  try {
    return ShellSplit(node.Line());
  } catch (const UserError&) {
    node.Fail("a quote is not closed");
  }
}

void ReadSlurm(const YamlNode& node, ControllerSettings& settings) {
  const YamlMap map(node, {"pools", "submit_as", "agent"});
  for (const auto& [name, keys] : map.Require("pools").Entries()) {
    if (!IsPlainName(name)) keys.Fail(fmt::format("a pool's name has {}", kPlainNameRule));
    settings.policy.pools.push_back(ReadPool(keys, PoolOwner::kAdmin));
    settings.policy.pools.back().set_name(name);
  }
  if (settings.policy.pools.empty()) map.Require("pools").Fail("name at least one");
  if (const auto submit_as = map.Find("submit_as"))
    settings.slurm.submit_as = ReadSubmitAs(*submit_as);
  if (const auto agent = map.Find("agent")) settings.slurm.agent = Trim(agent->Line());
}

}  // namespace

std::string Endpoint::Text() const {
  return fmt::format("{}:{}", host.find(':') == host.npos ? host : "[" + host + "]", port);
}

ControllerSettings ReadControllerSettings(const ControllerOptions& options) {
  const YamlMap top(options.file.empty() ? YamlNode::OfNothing("") : ReadYamlFile(options.file),
                    {"listen", "address", "dashboard", "tls", "log", "lease", "attempts", "reserve",
                     "limits", "users", "requests", "retention", "slurm"});
  ControllerSettings settings{.listen = ReadPort(top, "listen", options.listen),
                              .dashboard = ReadPort(top, "dashboard", options.dashboard),
                              .policy = ReadPolicy(top)};
  if (!settings.listen) top.Forbid({"address"}, "there is no port to reach; give `listen` too");
  if (!settings.listen && !settings.dashboard)
    top.Forbid({"tls"}, "there is no port to protect; give `listen` too");
  if (const auto address = top.Find("address")) settings.address = ReadEndpoint(*address, 1);
  if (const auto tls = top.Find("tls"))
    settings.tls = ReadTls(*tls, fs::path(options.file).parent_path());
  if (const auto log = top.Find("log")) settings.log = ReadSeverity(*log);
  if (const auto slurm = top.Find("slurm")) {
    if (!settings.listen) slurm->Fail("its agents need a port to reach; give `listen` too");
    ReadSlurm(*slurm, settings);
  }
  const YamlMap requests(top.OrNothing("requests"), {"per_second", "at_once"});
  if (const auto rate = requests.Find("per_second"))
    settings.requests.per_second = double(rate->Integer(1, 1'000'000));
  if (const auto open = requests.Find("at_once"))
    settings.requests.at_once = int(open->Integer(1, 1000));
  return settings;
}

}  // namespace qaas
