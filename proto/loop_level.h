#pragma once

#include "proto/loops.pb.h"

namespace qaas {

inline bool IsInnermost(const pb::Loop& loop) {
  return loop.level() == pb::Loop::SINGLE || loop.level() == pb::Loop::INNERMOST;
}

}  // namespace qaas
