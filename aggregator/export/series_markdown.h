// The parts of summary.md for a night, a sweep and a blame.
#pragma once

#include <string>

#include "common/text.h"
#include "proto/report.pb.h"

namespace qaas {

Strings NightSections(const pb::Report& report);
Strings SweepSections(const pb::Report& report);
std::string BlameSection(const pb::Blame& blame);

}  // namespace qaas
