#pragma once

#include "agent/connection/settings.h"
#include "proto/agents.pb.h"

namespace qaas {

// Looks at the machine, and for a shared controller at the compilers on PATH.
pb::Offer MakeOffer(const AgentSettings& settings);

}  // namespace qaas
