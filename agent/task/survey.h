#pragma once

#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Throws UserError where the campaign's own modules or setup script fail.
pb::SurveyResult Survey(const pb::Campaign& campaign, const pb::SurveyTask& task);

}  // namespace qaas
