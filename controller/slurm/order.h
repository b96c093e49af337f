// One thing to ask of Slurm, and its answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/slurm/job_status.h"
#include "proto/allocation.pb.h"

namespace qaas {

struct SlurmOrder {
  enum class Kind { kSubmit, kPoll, kCancel };

  Kind kind = Kind::kPoll;
  // As whom.
  std::string account;
  // Of the jobs. Only a poll has several.
  Strings names;

  // The rest is for a submission.
  pb::Allocation allocation;
  std::string token;
  // The time limit for a pool that has none, as far as its partition allows.
  double wanted_seconds = 0;
  // If above the allocation's count: Slurm is first asked whether it would ever give so many.
  std::uint32_t later_nodes = 0;
};

struct SlurmAnswer {
  // In Slurm's words.
  std::string error;
  std::string job_id;
  std::vector<JobStatus> jobs;
};

}  // namespace qaas
