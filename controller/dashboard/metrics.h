#pragma once

#include <string>

#include "proto/queue.pb.h"

namespace qaas {

// In Prometheus's text format. It uses only what every user may see, so any token gives the same.
std::string PrometheusText(const pb::Overview& overview);

}  // namespace qaas
