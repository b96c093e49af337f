#include "controller/service/engine.h"

#include <fmt/format.h>

#include "common/daemon/log.h"
#include "common/refusal.h"
#include "controller/coordinate/suspect.h"

namespace qaas {
namespace {

using std::chrono::steady_clock;

// Enough to share a commit's cost, and few enough that a command never waits long.
constexpr std::size_t kLargestBatch = 96;

std::exception_ptr Stopping() {
  return std::make_exception_ptr(ConnectionLost("the controller is stopping"));
}

// A new store would take all the blobs for rubbish.
fs::path StoreBeside(const BlobStore& blobs) {
  fs::path file = blobs.folder().parent_path() / "store.sqlite";
  if (!fs::exists(file) && !blobs.List().empty()) {
    throw StoreDamaged(fmt::format(
        "the store {} is missing; restore a backup, or move its folder away to start afresh",
        file.string()));
  }
  return file;
}

}  // namespace

Engine::Engine(const fs::path& folder, const Policy& policy, std::function<void()> on_fatal)
    : blobs_(folder / "blobs"),
      store_{Database(StoreBeside(blobs_))},
      // NOLINTNEXTLINE(bugprone-throw-keyword-missing): a list of actions, not an exception
      situation_{store_, families_, policy},
      on_fatal_(std::move(on_fatal)) {
  if (policy.shared) store_.database.CheckQuickly();
  blobs_.RemoveDrafts();
  coordinator_.emplace(situation_, vault_);
  AdvanceClock();
  if (const std::string suspect = WatchForCrashes(folder / "crashed-on"); !suspect.empty())
    coordinator_->docket.Abandon(suspect, "the controller crashed while it planned this campaign");
  thread_ = std::thread([this] { Run(); });
}

Engine::~Engine() { Stop(); }

void Engine::Stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Engine::ThrowIfFatal() const {
  if (fatal_) std::rethrow_exception(fatal_);
}

void Engine::WatchHealth(std::function<void(bool)> watcher) {
  Ask([&](Coordinator&) {
    health_watcher_ = std::move(watcher);
    health_watcher_(situation_.Trouble().empty());
  });
}

void Engine::Await(Action action) {
  const auto done = std::make_shared<std::promise<std::exception_ptr>>();
  Enqueue(asked_, std::move(action), [done](const auto& error) { done->set_value(error); });
  if (const std::exception_ptr error = done->get_future().get()) std::rethrow_exception(error);
}

void Engine::Enqueue(std::deque<Job>& queue, Action action, Outcome outcome) {
  std::unique_lock lock(mutex_);
  if (stopping_) {
    lock.unlock();
    if (outcome) outcome(Stopping());
    return;
  }
  queue.push_back({std::move(action), std::move(outcome)});
  lock.unlock();
  woken_.notify_one();
}

// Absent once it is stopping, and nothing is left.
std::optional<std::vector<Engine::Job>> Engine::NextBatch() {
  std::unique_lock lock(mutex_);
  const auto has_jobs = [&] { return !asked_.empty() || !posted_.empty(); };
  woken_.wait_until(lock, next_tick_,
                    [&] { return stopping_ || has_jobs() || coordinator_->HasBacklog(); });
  if (stopping_ && !has_jobs()) return std::nullopt;
  std::vector<Job> batch;
  const auto take = [&](std::deque<Job>& queue, std::size_t most) {
    for (; most > 0 && !queue.empty(); --most, queue.pop_front())
      batch.push_back(std::move(queue.front()));
  };
  take(asked_, kLargestBatch / 6);
  // Whoever asked waits for the whole batch.
  take(posted_, batch.empty() ? kLargestBatch : kLargestBatch / 4);
  const std::chrono::duration<double> unheard =
      posted_.empty() ? steady_clock::duration() : steady_clock::now() - posted_.front().queued;
  situation_.backlog_seconds = unheard.count();
  return batch;
}

// Returns whether a tick is due.
bool Engine::AdvanceClock() {
  const steady_clock::time_point now = steady_clock::now();
  const double tick = coordinator_->TickSeconds();
  const std::chrono::duration<double> passed = now - std::exchange(clock_read_, now);
  // Longer than that, the controller was not there to hear anybody.
  const double lived = situation_.store_failure.empty() ? std::min(passed.count(), 2 * tick) : 0;
  coordinator_->SetTime(situation_.now + lived, std::time(nullptr));
  std::error_code unknown;
  situation_.free_disk_bytes = fs::space(blobs_.folder(), unknown).available;
  if (now < next_tick_) return false;
  next_tick_ = now + std::chrono::milliseconds(std::lround(1000 * tick));
  return true;
}

void Engine::Run() {
  std::vector<Job> batch;
  try {
    while (std::optional<std::vector<Job>> next = NextBatch()) {
      batch = std::move(*next);
      try {
        Do(batch, AdvanceClock());
      } catch (const StoreDamaged&) {
        throw;
      } catch (const std::exception& error) {
        Recover(batch, error.what());
      }
      ReportHealth();
    }
  } catch (const std::exception& error) {
    fatal_ = std::current_exception();
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (std::deque<Job>* queue : {&asked_, &posted_})
      std::ranges::move(std::exchange(*queue, {}), std::back_inserter(batch));
    lock.unlock();
    FailAll(batch, std::make_exception_ptr(ConnectionLost(error.what())));
    on_fatal_();
    return;
  }
  coordinator_->HangUp(Stopping());
}

void Engine::Do(std::vector<Job>& batch, bool tick) {
  if (tick && !situation_.store_failure.empty()) ProbeStore();
  for (Job& job : batch) {
    try {
      job.action(*coordinator_);
    } catch (const StoreFailure&) {
      throw;
    } catch (const std::runtime_error&) {
      job.error = std::current_exception();
    }
  }
  if (tick) coordinator_->Tick();
  coordinator_->Settle();
  vault_.BeforeCommit();
  if (store_.database.Commit()) situation_.counters.set_commits(situation_.counters.commits() + 1);

  vault_.AfterCommit();
  situation_.after_failure.clear();
  for (const auto& action : std::exchange(situation_.after_commit, {})) action();
  for (const Job& job : std::exchange(batch, {})) {
    if (job.outcome) job.outcome(job.error);
  }
}

// Memory is ahead of the store, so it starts again from the store, as after a crash.
void Engine::Recover(std::vector<Job>& batch, const std::string& cause) {
  Log(Severity::kError, "commit_failed", {{"cause", cause}});
  situation_.counters.set_failed_commits(situation_.counters.failed_commits() + 1);
  situation_.store_failure = cause;
  FailAll(batch, std::make_exception_ptr(ConnectionLost(cause)));
  store_.database.Rollback();
  coordinator_.emplace(situation_, vault_);
}

void Engine::FailAll(std::vector<Job>& batch, const std::exception_ptr& why) {
  situation_.after_commit.clear();
  for (const auto& action : std::exchange(situation_.after_failure, {})) action(why);
  if (coordinator_) coordinator_->HangUp(why);
  coordinator_.reset();
  for (const Job& job : std::exchange(batch, {})) {
    if (job.outcome) job.outcome(why);
  }
}

void Engine::ProbeStore() {
  try {
    store_.database.Write("INSERT INTO probe VALUES (zeroblob(1 << 20))");
    store_.database.Commit();
    store_.database.Write("DELETE FROM probe");
    store_.database.Commit();
    situation_.store_failure.clear();
  } catch (const StoreDamaged&) {
    throw;
  } catch (const StoreFailure&) {
    store_.database.Rollback();
  }
}

void Engine::ReportHealth() {
  const std::string trouble = situation_.Trouble();
  if (std::exchange(healthy_, trouble.empty()) == trouble.empty()) return;
  Log(trouble.empty() ? Severity::kInfo : Severity::kError,
      trouble.empty() ? "tasks_resumed" : "tasks_held", {{"trouble", trouble}});
  if (health_watcher_) health_watcher_(trouble.empty());
}

}  // namespace qaas
