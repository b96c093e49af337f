// How long a run's CPUs waited for each piece of code, from which threads ran it and when.
#pragma once

#include <cstdint>
#include <vector>

#include "agent/sample/samples.h"

namespace qaas {

// A loop, or the rest of a function. Its seconds are means over the run's CPUs.
struct CodePiece {
  // Pieces with the same number are of one function.
  std::uint32_t function = 0;
  // The user's own.
  bool own = false;
  // Its part of wall time, as in SiteSeconds.
  double wall = 0;

  double working = 0;
  double serial = 0;
  double imbalance = 0;
};

double SecondsPerSample(const Samples& samples);

// For a site in a runtime.
inline constexpr std::uint32_t kNoPiece = -1;

// Sets the pieces' three times, which add up to at most `busy_seconds`.
void FindWaiting(const Samples& samples, const std::vector<std::uint32_t>& piece_of_site,
                 double busy_seconds, std::vector<CodePiece>& pieces);

}  // namespace qaas
