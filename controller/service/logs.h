#pragma once

#include <functional>
#include <string>

#include "common/blobs/blob_store.h"
#include "controller/plan/planner.h"
#include "proto/messages.pb.h"

namespace qaas {

// Each variant's build log and then its run log, or only those of `variant`.
void ForEachLog(const History& history, const BlobStore& blobs, const std::string& variant,
                const std::function<void(const pb::Log&)>& visit);

}  // namespace qaas
