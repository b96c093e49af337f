#include "controller/daemon/shared_controller.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/account.h"
#include "common/daemon/signals.h"
#include "common/errors.h"
#include "common/installation.h"
#include "common/names.h"
#include "common/yaml/access_file.h"
#include "common/yaml/yaml_node.h"
#include "controller/daemon/clerk.h"
#include "controller/daemon/readiness.h"
#include "controller/dashboard/https_server.h"
#include "controller/dashboard/routes.h"
#include "controller/service/documents.h"
#include "controller/service/server.h"

namespace qaas {
namespace {

// As others must spell it.
Endpoint Reachable(Endpoint listening) {
  if (listening.host == "0.0.0.0" || listening.host == "::") listening.host = HostName();
  return listening;
}

KeyPair OwnKeys(const Home& home, const ControllerSettings& settings) {
  if (!fs::exists(home.Certificate())) {
    std::set<std::string> hosts = {HostName(), "localhost", "127.0.0.1", "::1"};
    for (const auto& endpoint : {settings.listen, settings.address, settings.dashboard}) {
      if (endpoint) hosts.insert(Reachable(*endpoint).host);
    }
    Strings names = {kOwnServerName};
    Append(names, hosts);
    const KeyPair made = MakeKeyPair(names);
    WritePrivateFile(home.PrivateKey(), made.key);
    WritePrivateFile(home.Certificate(), made.certificates);
  }
  KeyPair keys{ReadFile(home.Certificate()), ReadFile(home.PrivateKey())};
  if (const std::string fault = FaultIn(keys); !fault.empty())
    throw std::runtime_error(fmt::format("cannot use {}: {}", home.Certificate().string(), fault));
  return keys;
}

// Without a token, and with the port that was asked for.
Access AccessTo(const Home& home, const ControllerSettings& settings, const KeyPair& keys) {
  if (!settings.listen) return {.address = home.Address()};
  const Endpoint endpoint = settings.address.value_or(Reachable(*settings.listen));
  if (!settings.tls) return {endpoint.Text(), "", keys.certificates, kOwnServerName};
  if (const std::string why = WhyUntrusted(keys, settings.tls->authority, endpoint.host);
      !why.empty()) {
    FailAt(settings.tls->location,
           fmt::format("tls: callers would not trust this certificate for {}: {}. Give its name "
                       "under `address`, and its authority under `tls.ca`",
                       endpoint.host, why));
  }
  return {endpoint.Text(), "", settings.tls->authority};
}

// A file keeps its token. One that is missing gets a new token, which revokes the old.
std::string TokenFor(const fs::path& file, const Caller& caller, Engine& engine) {
  std::string kept;
  try {
    if (fs::exists(file)) kept = ReadAccessFile(file).token;
  } catch (const UserError&) {
    FailAt(file,
           "is damaged, or not this account's; delete it, and the next start makes a new one");
  }
  return engine.Ask([&](Coordinator& coordinator) {
    UserRecords& users = coordinator.situation.store.users;
    const std::map<std::string, Caller> tokens = users.Tokens();
    const auto known = tokens.find(DigestOf(kept));
    return known != tokens.end() && known->second == caller ? kept : users.NewToken(caller);
  });
}

DashboardSource SourceFor(Engine& engine, Gate& gate) {
  return {.overview =
              [&](const std::string& token) {
                const Gate::Pass pass = gate.Admit(token, kPeople);
                pb::Overview overview = engine.Ask([&](Coordinator& coordinator) {
                  return coordinator.views.Overview(pass.caller);
                });
                overview.mutable_counters()->set_requests_refused(gate.refused());
                return overview;
              },
          .report =
              [&](const std::string& token, const std::string& id) {
                const Gate::Pass pass = gate.Admit(token, kPeople);
                return ReportFor(engine, pass.caller, id);
              },
          .history =
              [&](const std::string& token, std::int64_t number) {
                const Gate::Pass pass = gate.Admit(token, kPeople);
                return HistoryFor(engine, pass.caller, number);
              }};
}

// Each agent takes one, and the usual limit is 1,024.
void AllowManyDescriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void ServeShared(const Home& home, const ControllerSettings& settings) {
  const SignalQueue signals({SIGTERM, SIGINT});
  AllowManyDescriptors();
  Gate gate(settings.requests);
  Engine engine(home.ControllerFolder(), settings.policy, [] { kill(getpid(), SIGTERM); });
  const KeyPair keys = settings.tls ? settings.tls->keys : OwnKeys(home, settings);
  Access access = AccessTo(home, settings, keys);
  const std::string admin_token =
      TokenFor(home.AdminAccess(), {Caller::Role::kAdmin, std::string(kAdminName)}, engine);
  const std::string agent_token = TokenFor(home.AgentAccess(), {Caller::Role::kAgent}, engine);
  engine.Ask([&](Coordinator& coordinator) {
    const UserRecords& users = coordinator.situation.store.users;
    coordinator.situation.on_tokens = [&](const auto& tokens) { gate.SetTokens(tokens); };
    coordinator.situation.PublishTokens();
    // Not an error, since the user may be added next.
    for (const auto& [name, limits] : settings.policy.limits_by_user) {
      if (name != kAdminName && !users.AccountOf(name))
        Log(Severity::kWarning, "limits_for_unknown_user", {{"user", name}});
    }
  });
  const auto access_file = [&](const std::string& token, const std::string& holder) {
    return AccessFileText({access.address, token, access.authority, access.server_name}, holder);
  };
  {
    std::optional<HttpsServer> dashboard;
    if (const auto& at = settings.dashboard) {
      dashboard.emplace(at->host, at->port, keys,
                        [source = SourceFor(engine, gate)](const HttpRequest& request) {
                          return Respond(request, source);
                        });
    }
    const Server server(
        {home, engine, gate, nullptr, access_file},
        settings.listen ? std::optional(TlsPort{settings.listen->Text(), keys}) : std::nullopt);
    if (settings.listen && !settings.address) {
      // On the engine's thread, which is the one that reads it.
      engine.Ask([&](Coordinator&) {
        access.address = Reachable({settings.listen->host, server.port()}).Text();
      });
    }
    // The admin's last, so that whoever waits for it finds both. A full disk must stop no restart.
    for (const auto& [file, text] :
         {std::pair(home.AgentAccess(), access_file(agent_token, "the agents")),
          std::pair(home.AdminAccess(), access_file(admin_token, "the admin"))}) {
      if (!fs::exists(file) || ReadFile(file) != text) WritePrivateFile(file, text);
    }
    const Clerk clerk(engine, settings.slurm, [&](const pb::Pool&) { return access; });
    const std::string url =
        dashboard ? "https://" + Reachable({settings.dashboard->host, dashboard->port()}).Text()
                  : "";
    Log(Severity::kInfo, "started",
        {{"version", Version()},
         {"address", access.address},
         {"dashboard", url},
         {"admin_access", home.AdminAccess().native()}});
    TellSystemdReady();
    signals.Next();
  }
  engine.ThrowIfFatal();
  Log(Severity::kInfo, "stopped");
}

}  // namespace qaas
