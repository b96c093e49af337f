#pragma once

#include "common/text.h"
#include "proto/scaling.pb.h"

namespace qaas {

inline constexpr double kEfficientEnough = 0.7;

// What a reader needs in order to weigh a study's figures.
Strings NotesOn(const pb::ScalingStudy& study, const pb::Campaign& campaign,
                const pb::Machine& machine);

}  // namespace qaas
