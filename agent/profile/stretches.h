// Waiting that the threads' totals do not show, or show as another kind, found from what ran when.
// It misses stretches of under a dozen samples.
#pragma once

#include <cstdint>
#include <vector>

#include "agent/profile/waiting.h"

namespace qaas {

// Of one piece of code, as means over the CPUs.
struct StretchWaits {
  // While one thread ran it, other than to finish what several had begun.
  double serial = 0;
  // While fewer threads ran it than at its best, whichever they were.
  double uneven = 0;
};

std::vector<StretchWaits> WaitsInStretches(const Samples& samples,
                                           const std::vector<std::uint32_t>& piece_of_site,
                                           const std::vector<CodePiece>& pieces);

}  // namespace qaas
