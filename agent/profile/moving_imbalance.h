#pragma once

#include <cstdint>
#include <vector>

#include "agent/sample/samples.h"

namespace qaas {

// Where the longest task falls to one thread now and to another then, their totals are even. This
// finds, for each piece of code, the stretches in which fewer threads ran it than at its best, and
// returns that waiting as a mean over the CPUs. It misses stretches of under a dozen samples.
std::vector<double> MovingImbalance(const Samples& samples,
                                    const std::vector<std::uint32_t>& piece_of_site,
                                    std::size_t piece_count);

}  // namespace qaas
