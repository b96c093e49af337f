#pragma once

#include <string>

#include "proto/loops.pb.h"

namespace qaas {

// A scalar, counted loop of one path at solver.c:21 in `relax`, which full vectors would make four
// times as fast. `changes` are in Protobuf's text format.
pb::Loop InventedLoop(const std::string& changes = "");

}  // namespace qaas
