// How much CPU time and wall time each site of a run took.
#pragma once

#include <vector>

#include "agent/profile/code_map.h"
#include "proto/profile.pb.h"

namespace qaas {

struct SiteSeconds {
  std::vector<double> cpu;
  std::vector<double> wall;
  // Of threads and processes that the sampler never saw, and so at no site.
  double unseen_cpu = 0;
  double unseen_wall = 0;
  // With `wall` and `unseen_wall`, it adds up to the profile's length.
  double idle = 0;
  // The part of `idle` in which other work had the CPUs.
  double held_up = 0;
  double total_cpu = 0;
};

inline double InSeconds(Samples::SiteTime time) { return time.microseconds * 1e-6; }

std::vector<double> SharesOfSites(const Samples& samples);

// Each slice of wall time is divided among the threads that are then outside the runtimes. What
// they leave of it goes to the runtimes, and the rest is idle.
SiteSeconds SecondsOfSites(const Samples& samples, const CodeMap& code);

// Waiting for a CPU is not the program's doing, and stretches all of its work alike.
double HeldUpStretch(const Samples& samples, const SiteSeconds& seconds);

pb::Timeline TimelineOf(const Samples& samples, const CodeMap& code);

}  // namespace qaas
