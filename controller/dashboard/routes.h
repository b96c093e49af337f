// What each address of the dashboard answers.
#pragma once

#include "controller/dashboard/dashboard.h"
#include "controller/dashboard/http.h"

namespace qaas {

// What `source` throws becomes a status, with its reason.
HttpResponse Respond(const HttpRequest& request, const DashboardSource& source);

}  // namespace qaas
