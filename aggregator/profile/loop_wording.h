// A loop's figures in words. Names from the program stand between backquotes.
#pragma once

#include <string>

#include "aggregator/profile/loop_comparison.h"

namespace qaas {

// "`f` and `g`".
std::string CalleesText(const pb::Loop& loop);
// "steps of 24 and 800 bytes". Empty where no stream has a constant or unknown stride.
std::string StridesText(const pb::Loop& loop);
// "An iteration can take 4 paths."
std::string PathsText(std::uint32_t paths);
// "Its vectors have 128 bits, and this CPU's have 256."
std::string ShortVectorsText(const pb::Loop& loop, const pb::CpuModel& cpu);
// "3.1 times as fast", "1.25 times as slow".
std::string TimesText(double speedup);
// "scalar under orig and 256-bit under gcc_O3", of the hottest loop in each nest. Empty where a
// width is not known.
std::string WidthsText(const ComparedLoop::Cell& one, const ComparedLoop::Cell& other);
// "scalar", "256-bit". Empty where it is not known.
std::string WidthText(const pb::Loop& loop);

}  // namespace qaas
