#include "agent/connection/agent.h"

#include <unistd.h>

#include <future>
#include <list>
#include <random>
#include <thread>

#include "agent/connection/health.h"
#include "agent/connection/job.h"
#include "agent/connection/offer.h"
#include "agent/connection/outcomes.h"
#include "common/daemon/signals.h"
#include "common/file_lock.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr int kBeatsInLease = 4;
// How long an allocation is kept for a controller that has never answered, and for one that has.
constexpr auto kPatienceAtFirst = 1min;
constexpr auto kPatienceLater = 2min;

// Its tasks go on while the controller is out of reach. When it is back, it says which still count.
class Agent {
 public:
  explicit Agent(const AgentSettings& settings)
      : settings_(settings), scratch_(settings), offer_(MakeOffer(settings)) {
    if (settings.shared) health_.emplace(settings.home);
    const std::lock_guard lock(mutex_);
    for (const auto& kept : scratch_.Kept()) {
      // Its files are older than this agent.
      Begin(kept.first.lease(), [kept, claim = disk_.ClaimSince(0)](Job& job) {
        return job.Redeliver(kept.first, kept.second);
      });
    }
  }

  // On a thread of its own. Throws if the controller refuses the agent.
  void StayConnected() {
    std::minstd_rand jitter(offer_.instance());
    std::string last_cause;
    auto give_up_at = std::chrono::steady_clock::now() + kPatienceAtFirst;
    for (Seconds pause = 100ms; const std::shared_ptr<AgentLink> link = Dial(); pause *= 1.5) {
      std::string cause = "the controller ended the call";
      try {
        link->Serve([&](const pb::ControllerMessage& message) { Receive(message); });
      } catch (const UserError& error) {
        const auto* refusal = dynamic_cast<const Refusal*>(&error);
        cause = error.what();
        if (refusal == nullptr || refusal->kind() != Refusal::Kind::kTooFast) {
          const std::lock_guard lock(mutex_);
          // That is how the controller gives a job back.
          if (HangUp() && settings_.allocated) return;
          throw;
        }
      } catch (const std::exception& error) {
        cause = error.what();
      }
      std::unique_lock lock(mutex_);
      if (HangUp()) {
        pause = 100ms;
        last_cause.clear();
        give_up_at = std::chrono::steady_clock::now() + kPatienceLater;
      }
      if (!settings_.shared || leaving_) return;
      if (settings_.allocated && std::chrono::steady_clock::now() > give_up_at)
        throw std::runtime_error("cannot reach the controller at " + settings_.access.address +
                                 ": " + cause);
      if (std::exchange(last_cause, cause) != cause)
        Log(Severity::kWarning, "not_connected", {{"cause", cause}});
      pause = std::min<Seconds>({pause, 5s, beat_});
      changed_.wait_for(lock, pause * std::uniform_real_distribution(0.5, 1.0)(jitter),
                        [&] { return leaving_; });
    }
  }

  // On a thread of its own. It counts beats and not time, so a pause of its own cuts nothing.
  void KeepBeating() {
    std::unique_lock lock(mutex_);
    while (!leaving_) {
      const Seconds beat = beat_;
      if (changed_.wait_for(lock, beat, [&] { return leaving_ || beat_ != beat; })) continue;
      chores_.remove_if(IsReady);
      // Never beside a task, which may be timed.
      if (jobs_.empty() && chores_.empty())
        chores_.push_back(std::async(std::launch::async, [this] { disk_.Check(); }));
      if (!link_) continue;
      if (++unanswered_ > kBeatsInLease) link_->Cut();
      SendHeartbeat();
    }
  }

  // Ends its tasks, and gives them back if the controller is there to hear it.
  void Leave() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    for (Held& held : jobs_) held.job.Revoke();
    changed_.wait_for(lock, 20s, [&] { return jobs_.empty() || !connected_; });
    leaving_ = true;
    changed_.notify_all();
    if (connected_ && jobs_.empty()) {
      SendHeartbeat();
      changed_.wait_for(lock, 2s, [&] { return !connected_; });
    }
    if (link_) link_->Cut();
    courier_.RecallAll();
  }

  // Once no other thread uses it.
  void AwaitTasks() {
    for (Held& held : jobs_) held.finished.wait();
    chores_.clear();
  }

 private:
  struct Held {
    Held(const Workshop& workshop, const pb::Lease& lease) : job(workshop, lease) {}

    Job job;
    std::optional<pb::Completion> completion;
    // Last, so that its destructor waits while the rest is still there.
    std::future<void> finished;
  };

  static bool IsReady(const std::future<void>& work) {
    return work.wait_for(0s) == std::future_status::ready;
  }

  std::shared_ptr<AgentLink> Dial() {
    const std::lock_guard lock(mutex_);
    if (leaving_) return nullptr;
    link_ = std::make_shared<AgentLink>(settings_.access);
    unanswered_ = 0;
    pb::AgentMessage message;
    pb::Hello& hello = *message.mutable_hello();
    *hello.mutable_offer() = offer_;
    if (slurm_job_) *hello.mutable_offer()->mutable_job() = slurm_job_->Offer();
    hello.mutable_heartbeat()->set_trouble(trouble_);
    for (const Held& held : jobs_) *hello.add_held() = held.job.lease();
    link_->Send(std::move(message));
    for (const Held& held : jobs_) SendCompletion(held);
    return link_;
  }

  // Returns whether it was connected.
  bool HangUp() {
    link_.reset();
    courier_.SetLink(nullptr);
    const bool was_connected = std::exchange(connected_, false);
    ShowHealth();
    changed_.notify_all();
    return was_connected;
  }

  void Receive(const pb::ControllerMessage& message) {
    std::list<Held> acknowledged;
    const std::lock_guard lock(mutex_);
    unanswered_ = 0;
    if (!std::exchange(connected_, true)) {
      Log(Severity::kInfo, "connected",
          {{"controller", settings_.access.address}, {"node", offer_.name()}});
      courier_.SetLink(link_);
      ShowHealth();
    }
    if (const Seconds beat(message.pulse().lease_seconds() / kBeatsInLease); beat > 0s)
      beat_ = beat;
    for (const pb::Lease& lease : message.acknowledged()) {
      const auto held = Find(lease);
      if (held == jobs_.end() || !held->completion) continue;
      held->job.Forget();
      acknowledged.splice(acknowledged.end(), jobs_, held);
    }
    for (const pb::Assignment& assignment : message.assignments()) {
      // Its last heartbeat gives these back.
      if (!closing_)
        Begin(assignment.lease(), [assignment](Job& job) { return job.Do(assignment); });
    }
    for (const pb::Lease& lease : message.revoked()) {
      if (const auto held = Find(lease); held != jobs_.end()) held->job.Revoke();
    }
    for (const pb::WantedBlob& wanted : message.wanted())
      chores_.push_back(std::async(std::launch::async, SendCopy, std::cref(workshop_), wanted));
    changed_.notify_all();
  }

  std::list<Held>::iterator Find(const pb::Lease& lease) {
    return std::ranges::find_if(jobs_, [&](const Held& held) {
      const pb::Lease& its = held.job.lease();
      return its.attempt() == lease.attempt() && its.campaign() == lease.campaign() &&
             its.key() == lease.key();
    });
  }

  void Begin(const pb::Lease& lease, std::function<pb::Completion(Job&)> work) {
    Held& held = jobs_.emplace_back(workshop_, lease);
    Log(Severity::kInfo, "task_started", {{"campaign", lease.campaign()}, {"task", lease.key()}});
    held.finished = std::async(std::launch::async, [this, &held, work = std::move(work)] {
      try {
        pb::Completion completion = work(held.job);
        Log(Severity::kInfo, "task_ended",
            {{"campaign", held.job.lease().campaign()},
             {"task", held.job.lease().key()},
             {"outcome", OutcomeOf(completion)}});
        const std::lock_guard lock(mutex_);
        held.completion = std::move(completion);
        SendCompletion(held);
      } catch (const Courier::Recalled&) {
        return;  // Its result is kept for the next agent.
      }
    });
  }

  void SendCompletion(const Held& held) const {
    if (!link_ || !held.completion) return;
    pb::AgentMessage message;
    *message.mutable_completion() = *held.completion;
    link_->Send(std::move(message));
  }

  void SendHeartbeat() const {
    pb::AgentMessage message;
    message.mutable_heartbeat()->set_trouble(trouble_);
    message.mutable_heartbeat()->set_leaving(leaving_ && jobs_.empty());
    if (link_) link_->Send(std::move(message));
  }

  void ShowHealth() const {
    if (health_) health_->Set(connected_ && trouble_.empty());
  }

  // The controller hears of it before any Completion that follows.
  void OnDiskChecked(bool full) {
    const std::lock_guard lock(mutex_);
    const std::string trouble = full ? "the disk of its work folders is nearly full" : "";
    if (std::exchange(trouble_, trouble) == trouble) return;
    Log(full ? Severity::kError : Severity::kInfo, full ? "disk_full" : "disk_has_room");
    SendHeartbeat();
    ShowHealth();
  }

  const AgentSettings& settings_;
  const Scratch scratch_;
  const pb::Offer offer_;
  BlobCache cache_{scratch_, settings_.cache};
  Courier courier_;
  DiskKeeper disk_{settings_, scratch_, cache_, [this](bool full) { OnDiskChecked(full); }};
  std::shared_mutex quiet_;
  const std::unique_ptr<SlurmJob> slurm_job_ =
      settings_.job ? std::make_unique<SlurmJob>(*settings_.job, settings_.allocated) : nullptr;
  const Workshop workshop_{settings_, scratch_, cache_, disk_, courier_, quiet_, slurm_job_.get()};
  std::optional<HealthSocket> health_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<AgentLink> link_;
  // The controller has answered on that link.
  bool connected_ = false;
  int unanswered_ = 0;
  Seconds beat_ = 5s;
  std::string trouble_;
  // It starts no more tasks; and it dials no more.
  bool closing_ = false;
  bool leaving_ = false;
  std::list<Held> jobs_;
  std::list<std::future<void>> chores_;
};

Descriptor ClaimHome(const AgentSettings& settings) {
  MakePrivateFolder(settings.home);
  // The agent of a private controller that was killed may still be clearing up.
  Descriptor lock = (settings.shared ? TryLock : WaitForLock)(settings.home / "lock");
  if (!lock) throw std::runtime_error("another agent has the home " + settings.home.string());
  return lock;
}

}  // namespace

void RunAgent(const AgentSettings& settings) {
  const Descriptor lock = ClaimHome(settings);
  const SignalQueue signals({SIGTERM, SIGINT});
  Agent agent(settings);
  std::thread heart([&] { agent.KeepBeating(); });
  std::future<void> connection = std::async(std::launch::async, [&] {
    const auto wake_main = [](void*) { kill(getpid(), SIGTERM); };
    const std::unique_ptr<void, decltype(wake_main)> on_exit(&agent);
    agent.StayConnected();
  });
  signals.Next();
  agent.Leave();
  heart.join();
  connection.wait();
  agent.AwaitTasks();
  connection.get();
  Log(Severity::kInfo, "stopped");
}

}  // namespace qaas
