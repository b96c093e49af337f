#pragma once

#include <string>

#include "proto/report.pb.h"

namespace qaas {

// A winner, a race figure, a compiler's default build, and a variant of each other status.
pb::Report SampleReport();
// SampleReport with `text` wherever a user's words can go.
pb::Report ReportWithText(const std::string& text);
// SampleReport with so many more variants of each kind, ranked ahead of the baseline.
pb::Report LargeReport(int count);
// SampleReport with a hybrid study of its winner, which has a point of each status.
pb::Report ScalingReport();
// ScalingReport with so many studies of so many points, which all ran well.
pb::Report LargeScalingReport(int studies, int points);
// ScalingReport with `text` wherever a user's words can go in its study.
pb::Report ScalingReportWithText(const std::string& text);
// From `qaas profile`, with loops and a recommendation.
pb::Report LoneProfileReport();
// A baseline that did not build.
pb::Report FailedReport();

}  // namespace qaas
