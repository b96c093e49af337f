#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "common/slurm/job_status.h"
#include "common/slurm/own_job.h"
#include "common/subprocess.h"
#include "proto/agents.pb.h"

namespace qaas {

// The Slurm job that the agent runs in. For any thread.
class SlurmJob {
 public:
  // Throws if `must_know_end`, and Slurm does not tell it.
  SlurmJob(OwnJob job, bool must_know_end);
  SlurmJob(const SlurmJob&) = delete;
  ~SlurmJob();

  // As of now.
  pb::AgentJob Offer() const;

  // Whether Slurm has begun to end it, and so may have killed what has just failed. Waits for
  // Slurm's answer, which is asked for at most once in a few seconds.
  bool IsEnding();

  // Sees to it that the other nodes' copies of this folder go with the agent, or with the job.
  void CleanUpLater(const fs::path& scratch);

 private:
  using Clock = std::chrono::steady_clock;

  // Returns whether it is ending.
  bool Look();

  const OwnJob job_;
  // Held while Slurm is asked.
  std::mutex asking_;
  Clock::time_point asked_at_;
  bool was_ending_ = false;
  bool has_answered_ = false;
  std::string complaint_;

  mutable std::mutex mutex_;
  std::optional<Clock::time_point> ends_at_;
  double limit_seconds_ = 0;
  Descriptor to_cleaners_;
  std::optional<Subprocess> cleaners_;
};

}  // namespace qaas
