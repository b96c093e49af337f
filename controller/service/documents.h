// Reports and histories, for the services and the dashboard alike.
#pragma once

#include <cstdint>
#include <string>

#include "controller/service/engine.h"

namespace qaas {

// Of a campaign that has not ended too. It is made on the caller's thread, which may take a while.
pb::Report ReportFor(Engine& engine, const Caller& caller, const std::string& id);
// By its number in the overview.
pb::SeriesHistory HistoryFor(Engine& engine, const Caller& caller, std::int64_t book);

}  // namespace qaas
