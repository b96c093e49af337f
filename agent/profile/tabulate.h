// From a run's samples to its profile.
#pragma once

#include "agent/profile/code_map.h"
#include "agent/profile/hardware_events.h"
#include "agent/profile/loop_tables.h"
#include "proto/task.pb.h"
#include "toolchain/families.h"

namespace qaas {

struct ProfileContext {
  const CategoryRules& categories;
  const HardwareEvents& events;
  const Families& families;
  CodeMap::Lookups lookups;
  // Empty where the build is not known.
  pb::CompiledFiles compiled;
  // One for each rank, or one for all.
  Strings nodes;
  SourceReader read_source;
  ShowText show;
  // Only a scaling study reads it.
  bool with_time_split = false;
};

pb::ProfileResult Tabulate(Samples samples, const ProfileContext& context);

}  // namespace qaas
