// What a campaign does next, as a function of what it has done. There is no other state, so a
// restart plans again and carries on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/campaign.pb.h"
#include "proto/messages.pb.h"
#include "proto/report.pb.h"
#include "proto/task.pb.h"
#include "toolchain/families.h"

namespace qaas {

// In the order of completion.
using History = std::vector<pb::CompletedTask>;

struct Plan {
  // All that can run now and is not in the history, most urgent first. A task that is running is
  // listed again. Never empty unless the campaign has ended.
  std::vector<pb::Task> tasks;
  pb::Progress progress;
  // Whether there is a regression shows only in the report.
  std::optional<pb::Ending> ending;
};

Plan PlanCampaign(const pb::Campaign& campaign, const Families& families, const History& history);

// Of a campaign that has not ended too; it has no verdict until only profiles and remarks are left.
// With an `interruption`, which says why it will not go on, it has none at all.
pb::Report ReportCampaign(const pb::Campaign& campaign, const Families& families,
                          const History& history, const std::string& interruption = "");

// For `qaas plan`: the campaign's first task, and the variants that follow from its result.
pb::Task SurveyFor(const pb::Campaign& campaign);
// Throws UserError for what would end the campaign as BAD_INPUT.
pb::Preview PreviewCampaign(const pb::Campaign& campaign, const Families& families,
                            const pb::SurveyResult& survey);

}  // namespace qaas
