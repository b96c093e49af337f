#include "controller/service/private_controller.h"

#include <unistd.h>

#include <csignal>

#include "common/installation.h"
#include "common/subprocess.h"
#include "controller/service/server.h"

namespace qaas {
namespace {

using std::chrono::steady_clock;

// Starts the agent again when it dies, unless it keeps dying.
class AgentKeeper {
 public:
  AgentKeeper(const Home& home, Coordinator& coordinator) : home_(home), coordinator_(coordinator) {
    Start();
  }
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
      coordinator_.GiveUp("the agent keeps failing: " + LastLines(ReadFile(home_.LogFile()), 1));
    }
  }

 private:
  void Start() {
    started_ = steady_clock::now();
    agent_.emplace(Command{.arguments = {MainProgram("qaas-agent"), "--controller", home_.Address(),
                                         "--home", home_.AgentFolder()}});
  }

  const Home& home_;
  Coordinator& coordinator_;
  std::optional<Subprocess> agent_;
  steady_clock::time_point started_;
  int quick_deaths_ = 0;
};

// Such as the snapshot of a campaign that was never submitted.
void RemoveUnusedBlobs(const Store& store, const BlobStore& blobs) {
  blobs.RemoveDrafts();
  for (const std::string& digest : blobs.List()) {
    if (!store.UsesBlob(digest)) blobs.Remove(digest);
  }
}

}  // namespace

void ServePrivately(const Home& home, const std::function<void()>& on_ready) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGCHLD, SIGALRM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const Families families = Families::Load();
  Store store(home.ControllerFolder() / "store.sqlite");
  const BlobStore blobs(home.ControllerFolder() / "blobs", BlobStore::Kind::kDurable);
  Coordinator coordinator(store, blobs, families);
  Clients clients([] { kill(getpid(), SIGTERM); });
  {
    const Server server(home.Address(), coordinator, clients, blobs, families);
    on_ready();
    AgentKeeper agent(home, coordinator);
    constexpr unsigned kSecondsForFirstClient = 30;
    alarm(kSecondsForFirstClient);
    for (int signal = 0;
         sigwait(&signals, &signal) == 0 && signal != SIGTERM && signal != SIGINT;) {
      if (signal == SIGCHLD) agent.Check();
      if (signal == SIGALRM) clients.CloseIfEmpty();
    }
  }
  fs::remove(home.Socket());
  RemoveUnusedBlobs(store, blobs);
}

}  // namespace qaas
