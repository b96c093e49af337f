// What is said of a night as a whole.
#pragma once

#include "proto/report.pb.h"

namespace qaas {

// "gives a wrong answer", "does not build".
std::string FailureText(pb::Regression::Kind kind);
// From its series and the report's regressions: sets the summary, and adds to the notes.
void WordNight(pb::Report& report);

}  // namespace qaas
