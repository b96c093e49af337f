// Which variant's profile promises most for each hot source file.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/text.h"
#include "proto/profile.pb.h"

namespace qaas {

struct ProfiledVariant {
  const pb::Profile* profile = nullptr;
  // As in RaceTable, with its standard error.
  double cost = 0;
  double error = 0;
};

struct FileGain {
  std::string file;
  // Among the donors.
  std::size_t donor = 0;
  // The share of the leader's time that it is likely to save at least.
  double gain = 0;
};

// Source files of the project that have enough of the time to matter.
Strings HotFiles(const pb::Profile& profile);

// Largest first, and each above the margin.
std::vector<FileGain> FileGains(
    const ProfiledVariant& leader, const std::vector<ProfiledVariant>& donors, double margin,
    const std::function<bool(const std::string& file, std::size_t donor)>& may_give);

}  // namespace qaas
