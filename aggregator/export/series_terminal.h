#pragma once

#include "aggregator/export/screen.h"

namespace qaas {

// Each ends with its outcome, which is what the end of a job's log shows.
void PrintNight(Screen& screen, const pb::Report& report);
void PrintSweep(Screen& screen, const pb::Report& report);
void PrintBlame(Screen& screen, const pb::Blame& blame);

}  // namespace qaas
