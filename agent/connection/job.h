#pragma once

#include <shared_mutex>

#include "agent/connection/courier.h"
#include "agent/connection/disk_keeper.h"
#include "agent/connection/slurm_job.h"
#include "agent/connection/task_process.h"

namespace qaas {

// What all of an agent's jobs work with.
struct Workshop {
  const AgentSettings& settings;
  const Scratch& scratch;
  BlobCache& cache;
  DiskKeeper& disk;
  Courier& courier;
  // A timed task holds it alone, so that no copy is sent beside it.
  std::shared_mutex& quiet;
  // Null outside one.
  SlurmJob* slurm_job;
};

// One lease, from its assignment to a Completion whose files the controller has.
class Job {
 public:
  Job(const Workshop& workshop, pb::Lease lease) : workshop_(workshop), lease_(std::move(lease)) {}

  const pb::Lease& lease() const { return lease_; }

  // These two throw Courier::Recalled if the agent exits before a result's files have gone.
  pb::Completion Do(const pb::Assignment& assignment);
  // Of an earlier agent.
  pb::Completion Redeliver(const pb::Completion& kept, uid_t account);
  // From any thread. A result that is there already is still delivered.
  void Revoke();
  // The controller has it.
  void Forget() const { workshop_.scratch.Forget(lease_, account_); }

 private:
  pb::Completion Work(const pb::Assignment& assignment);
  bool IsDiskToBlame(const pb::TaskResult& result) const;
  pb::Completion Deliver(const pb::Completion& completion);
  pb::Completion Bare() const;

  const Workshop& workshop_;
  const pb::Lease lease_;
  const DiskKeeper::Claim claim_ = workshop_.disk.ClaimSince(std::time(nullptr));
  uid_t account_ = 0;
  Courier::Trips fetching_;
  TaskProcess process_;
};

// Sends the controller this node's copy of a blob that it has lost, if there is a sound one.
void SendCopy(const Workshop& workshop, const pb::WantedBlob& wanted);

}  // namespace qaas
