// Takes a campaign's secrets out of what it tells its user.
#pragma once

#include "common/secrets.h"
#include "proto/campaign.pb.h"
#include "proto/messages.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// Knows the secrets of each variant too.
Redactor ReportRedactor(const pb::Campaign& campaign);
void RedactPreview(const Redactor& redactor, pb::Preview& preview);
void RedactReport(const Redactor& redactor, pb::Report& report);
// For what was added since, from the runs of references.
void RedactNight(const Redactor& redactor, pb::Report& report);

}  // namespace qaas
