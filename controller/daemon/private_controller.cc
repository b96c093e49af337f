#include "controller/daemon/private_controller.h"

#include <unistd.h>

#include <csignal>

#include "common/account.h"
#include "common/daemon/signals.h"
#include "common/installation.h"
#include "common/subprocess.h"
#include "controller/daemon/clerk.h"
#include "controller/service/server.h"

namespace qaas {
namespace {

using std::chrono::steady_clock;

// Starts the agent again when it dies, unless it keeps dying.
class AgentKeeper {
 public:
  AgentKeeper(const Home& home, Engine& engine) : home_(home), engine_(engine) { Start(); }
  AgentKeeper(const AgentKeeper&) = delete;

  ~AgentKeeper() {
    agent_->Signal(SIGTERM);
    if (!agent_->WaitFor(std::chrono::minutes(1))) agent_->Signal(SIGKILL);
  }

  void Check() {
    constexpr int kMostQuickDeaths = 3;
    if (quick_deaths_ >= kMostQuickDeaths || !agent_->WaitFor({})) return;
    const bool quick = steady_clock::now() - started_ < std::chrono::seconds(5);
    quick_deaths_ = quick ? quick_deaths_ + 1 : 0;
    if (quick_deaths_ < kMostQuickDeaths) {
      Start();
    } else {
      engine_.Post([words = LastLines(ReadFile(home_.LogFile()), 1)](Coordinator& coordinator) {
        coordinator.replanner.GiveUp("the agent keeps failing: " + words);
      });
    }
  }

 private:
  void Start() {
    started_ = steady_clock::now();
    agent_.emplace(Command{.arguments = {MainProgram("qaas-agent"), "--private", home_.Address(),
                                         "--home", home_.AgentFolder()}});
  }

  const Home& home_;
  Engine& engine_;
  std::optional<Subprocess> agent_;
  steady_clock::time_point started_;
  int quick_deaths_ = 0;
};

// Opened only once a Slurm job is asked for. Its certificate and tokens end with this controller.
class JobEntrance {
 public:
  JobEntrance(const Home& home, Engine& engine, Gate& gate) : backend_{home, engine, gate} {
    engine.Ask([&](Coordinator& coordinator) {
      coordinator.situation.on_tokens = [&gate](const auto& tokens) { gate.SetTokens(tokens); };
    });
  }

  Access AccessFor(const pb::Pool& pool) {
    const Strings parts =
        Split(pool.controller_host().empty() ? HostName() : pool.controller_host(), ':');
    const std::string wanted = parts.size() > 1 ? parts[1] : "0";
    if (ports_.empty()) keys_ = MakeKeyPair({kOwnServerName});
    const AgentPort& port =
        ports_.try_emplace(wanted, backend_, TlsPort{"[::]:" + wanted, keys_}).first->second;
    return {parts[0] + ":" + std::to_string(port.port()), "", keys_.certificates, kOwnServerName};
  }

 private:
  Backend backend_;
  KeyPair keys_;
  // By the number that was asked for.
  std::map<std::string, AgentPort> ports_;
};

}  // namespace

void ServePrivately(const Home& home, const std::function<void()>& on_ready) {
  const SignalQueue signals({SIGTERM, SIGINT, SIGCHLD, SIGALRM});
  const auto quit = [] { kill(getpid(), SIGTERM); };
  const Policy policy{.admin_account = OwnAccountName()};
  Gate gate;
  Gate job_gate{RequestLimits()};
  Clients clients(quit);
  Engine engine(home.ControllerFolder(), policy, quit);
  {
    JobEntrance entrance(home, engine, job_gate);
    const Server server({home, engine, gate, &clients}, std::nullopt);
    const Clerk clerk(engine, {}, [&](const pb::Pool& pool) { return entrance.AccessFor(pool); });
    on_ready();
    AgentKeeper agent(home, engine);
    constexpr unsigned kSecondsForFirstClient = 30;
    alarm(kSecondsForFirstClient);
    for (int signal = signals.Next(); signal != SIGTERM && signal != SIGINT;
         signal = signals.Next()) {
      if (signal == SIGCHLD) agent.Check();
      if (signal == SIGALRM) clients.CloseIfEmpty();
    }
  }
  engine.ThrowIfFatal();
}

}  // namespace qaas
