// A scaling study in the words that the text renderers share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "proto/report.pb.h"

namespace qaas {

// "Strong scaling of gcc-O3", with the study's number where the report has several.
std::string StudyTitle(const pb::Report& report, const pb::ScalingStudy& study);

struct PointColumn {
  std::string heading;
  bool number = true;
  // One for each row.
  Strings cells;
};

struct PointTable {
  // The most telling first, and none that is empty. None at all where no point has times.
  std::vector<PointColumn> columns;
  std::size_t left_out = 0;
};

// The first few dozen points that have times, then those that the study names.
PointTable TimedPoints(const pb::CampaignSummary& campaign, const pb::ScalingStudy& study);
// Heading first, for `qaas plan`.
std::vector<Strings> PlannedPoints(const pb::ScalingStudy& study);

// The serial fraction, the fastest layout and the largest efficient one, a sentence each.
Strings StudyFindings(const pb::ScalingStudy& study);
// "wrong output: 4 threads (energy is 2, not 1)", for the points without a speed-up. Gravest first.
Strings PointProblems(const pb::ScalingStudy& study);

// "wrong output".
std::string StatusText(pb::ScalingPoint::Status status);
// "Speed-up 3.71× (95% interval 3.62–3.80), efficiency 92.8%." Empty where there is none.
std::string PointFigures(const pb::ScalingPoint& point);

}  // namespace qaas
