// Profile-guided optimisation, for a campaign's builds and `qaas with` alike.
#pragma once

#include <string>
#include <vector>

#include "toolchain/families.h"
#include "toolchain/shim/shim_config.h"
#include "toolchain/shim/shim_log.h"

namespace qaas {

void Instrument(ShimConfig& config, const Families& families, bool threaded);
void UseProfile(ShimConfig& config, const Families& families, const fs::path& data);

// Has an instrumented program of any family write its counts into `data`.
Environment CountingInto(const fs::path& data, const Families& families);
// Turns what such a program wrote into what its compiler reads. Throws UserError.
void MergeCounts(const fs::path& data, const pb::Tool& compiler, const Families& families,
                 const Environment& environment);

// Of compiles that were to use a profile. Empty where they did.
std::string WhyProfileWasNotApplied(const std::vector<LoggedStep>& compiles);

}  // namespace qaas
