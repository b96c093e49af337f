// What one variant did in one scaling study, as the planner hands it over. It points into results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/scaling.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct PointRecord {
  struct Run {
    const pb::RunResult* result = nullptr;
    const std::string* node = nullptr;
    std::uint32_t round = 0;
  };
  pb::Layout layout;
  // Its name and layout, and what is wrong with it. It has no status while nothing is.
  pb::ScalingPoint row;
  // Without the warm-up.
  std::vector<Run> runs;
  const pb::ProfileResult* profile = nullptr;

  bool alive() const { return row.status() == pb::ScalingPoint::STATUS_UNSPECIFIED; }
  bool measured() const { return alive() && !runs.empty(); }
};

struct StudyRecord {
  std::uint32_t number = 0;
  std::string variant;
  bool weak = false;
  bool links_mpi = false;
  // Fewest CPUs first.
  std::vector<PointRecord> points;
  Strings notes;
};

}  // namespace qaas
