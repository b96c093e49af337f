// What the admin has decided. As it is constructed, it is a private controller's.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "proto/campaign.pb.h"

namespace qaas {

struct UserLimits {
  std::size_t nodes = SIZE_MAX;
  // Queued or running.
  std::int64_t campaigns = INT64_MAX;
  std::uint64_t disk_bytes = UINT64_MAX;
  // Of one campaign.
  double node_seconds = INFINITY;
};

struct Policy {
  // Campaigns then run unwatched, and wait for nodes that may yet come.
  bool shared = false;
  std::string admin_account;
  double lease_seconds = 60;
  // The campaign fails once a task is lost so often, or so many Slurm jobs in a row do no work.
  int attempts = 3;

  UserLimits limits;
  std::map<std::string, UserLimits> limits_by_user;

  // In the order in which they are tried.
  std::vector<pb::Pool> pools;
  // From a campaign's end.
  double keep_working_files_seconds = 7 * 86400;
  double keep_campaigns_seconds = INFINITY;
  double keep_uploads_seconds = 86400;
  // With less free on the home's disk, no task starts.
  std::uint64_t reserve_bytes = 32 << 20;

  const UserLimits& LimitsOf(const std::string& user) const {
    const auto own = limits_by_user.find(user);
    return own == limits_by_user.end() ? limits : own->second;
  }
};

}  // namespace qaas
