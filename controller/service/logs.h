#pragma once

#include <functional>
#include <string>

#include "common/files.h"
#include "controller/plan/planner.h"
#include "proto/queue.pb.h"

namespace qaas {

using BlobOpener = std::function<Descriptor(const std::string& digest)>;

// Each variant's build log and then its run log, or only those of `variant`.
void ForEachLog(const History& history, const BlobOpener& open, const std::string& variant,
                const std::function<void(const pb::Log&)>& visit);

}  // namespace qaas
