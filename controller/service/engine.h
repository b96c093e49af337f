// The one thread that drives the coordinator. Events that come together share a commit.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

#include "controller/coordinate/coordinator.h"

namespace qaas {

class Engine {
 public:
  using Action = std::function<void(Coordinator&)>;
  // With null once the action is stored.
  using Outcome = std::function<void(const std::exception_ptr&)>;

  // `folder` holds the store and the blobs. `on_fatal` is called if the store turns out damaged.
  Engine(const fs::path& folder, const Policy& policy, std::function<void()> on_fatal);
  ~Engine();

  // Any thread may call these. Posted actions keep their order.
  void Post(Action action, Outcome outcome = nullptr) {
    Enqueue(posted_, std::move(action), std::move(outcome));
  }
  // Goes before what is posted. Returns once its effects are stored, or throws.
  template <typename Question>
  auto Ask(const Question& question) {
    using Answer = std::invoke_result_t<Question, Coordinator&>;
    if constexpr (std::is_void_v<Answer>) {
      Await(question);
    } else {
      std::optional<Answer> answer;
      Await([&](Coordinator& coordinator) { answer.emplace(question(coordinator)); });
      return std::move(*answer);
    }
  }

  // Told at once, and of each change until Stop, whether tasks can start.
  void WatchHealth(std::function<void(bool)> watcher);
  // Ends all open calls, and fails all later actions.
  void Stop();
  // After Stop.
  void ThrowIfFatal() const;

  const BlobStore& blobs() const { return blobs_; }
  const Families& families() const { return families_; }
  const Policy& policy() const { return situation_.policy; }

 private:
  struct Job {
    Action action;
    Outcome outcome;
    std::exception_ptr error;
    std::chrono::steady_clock::time_point queued = std::chrono::steady_clock::now();
  };

  void Await(Action action);
  void Enqueue(std::deque<Job>& queue, Action action, Outcome outcome);
  void Run();
  std::optional<std::vector<Job>> NextBatch();
  bool AdvanceClock();
  void Do(std::vector<Job>& batch, bool tick);
  void Recover(std::vector<Job>& batch, const std::string& cause);
  void FailAll(std::vector<Job>& batch, const std::exception_ptr& why);
  void ProbeStore();
  void ReportHealth();

  const Families families_ = Families::Load();
  const BlobStore blobs_;
  Store store_;
  Situation situation_;
  Vault vault_{situation_, blobs_};
  std::optional<Coordinator> coordinator_;
  std::chrono::steady_clock::time_point clock_read_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point next_tick_ = clock_read_;
  std::function<void(bool)> health_watcher_;
  bool healthy_ = true;
  std::function<void()> on_fatal_;
  std::exception_ptr fatal_;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<Job> asked_;
  std::deque<Job> posted_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace qaas
