#pragma once

#include <span>

#include "agent/analyze/loop_source.h"
#include "agent/analyze/loops/loop_figures.h"

namespace qaas {

// Adds the loop's own instructions and their lines. `shares` are by instruction of the function.
void AddListing(const LoopBody& body, const LoopFigures& figures, const LoopSource& source,
                std::span<const double> shares, const Decoder& decoder, pb::Loop& loop);

// "0x11a0".
std::string AddressText(ElfAddress address);

}  // namespace qaas
