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
// From `qaas profile`, with loops and a recommendation.
pb::Report LoneProfileReport();
// A baseline that did not build.
pb::Report FailedReport();

}  // namespace qaas
