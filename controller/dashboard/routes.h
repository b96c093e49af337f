// What each address of the dashboard answers.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "controller/dashboard/http.h"
#include "proto/queue.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// Any thread may call these, and they may block for a moment. They check the token and count the
// request against its user's limits, and throw Refusal, UserError or ConnectionLost.
struct DashboardSource {
  std::function<pb::Overview(const std::string& token)> overview;
  std::function<pb::Report(const std::string& token, const std::string& id)> report;
  std::function<pb::SeriesHistory(const std::string& token, std::int64_t number)> history;
};

// What `source` throws becomes a status, with its reason.
HttpResponse Respond(const HttpRequest& request, const DashboardSource& source);

}  // namespace qaas
