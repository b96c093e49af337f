// An invented Slurm, which takes a SimulatedService's orders and starts agents for it.
#pragma once

#include "tests/unit/controller/simulated_service.h"

namespace qaas {

class SimulatedSlurm {
 public:
  struct Job {
    pb::Allocation asked;
    JobStatus status;
    double starts_at = 0;
    SimulatedService::Agent* agent = nullptr;

    bool alive() const { return status.phase() != JobStatus::Phase::kEnded; }
  };

  explicit SimulatedSlurm(SimulatedService& service) : service_(service) {}

  // One second, of the service too.
  void Step();
  // Until the queue is empty and no job is alive. Throws if that does not come.
  void RunToTheEnd();
  void End(Job& job, const std::string& state);
  int CountAlive() const;

  std::deque<Job> jobs;
  double queue_seconds = 5;
  // Of commands, by kind.
  std::map<SlurmOrder::Kind, int> counts;
  // May make a command fail; an sbatch has then still got through if `gets_through`.
  std::function<std::string(const SlurmOrder&)> error_for;
  bool gets_through = false;
  // The controller sometimes dies between a command and its answer.
  bool crashes = false;
  // May change a job that has just been submitted; or its agent, which is about to start.
  std::function<void(Job&)> on_submit;
  std::function<void(Job&)> on_start;

 private:
  SlurmAnswer Answer(const SlurmOrder& order);
  void Advance(Job& job);

  SimulatedService& service_;
};

}  // namespace qaas
