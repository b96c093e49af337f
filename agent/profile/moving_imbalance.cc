#include "agent/profile/moving_imbalance.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "agent/profile/site_seconds.h"
#include "agent/profile/waiting.h"

namespace qaas {
namespace {

constexpr double kSamplesInAStretch = 12;
// A piece's best is what this part of its moments stay below.
constexpr double kBest = 0.9;

struct Moment {
  // The number of threads outside the runtimes.
  double working = 0;
  // The highest such number that is part of each stretch through this moment.
  double level = 0;
};

// Fills in the dips that are shorter than a stretch, which sampling alone makes.
void SetLevels(std::size_t stretch, std::map<std::uint32_t, Moment>& moments) {
  std::deque<Moment*> recent;
  for (auto& [slice, moment] : moments) {
    moment.level = INFINITY;
    recent.push_back(&moment);
    if (recent.size() > stretch) recent.pop_front();
    if (recent.size() < stretch) continue;
    const double highest = std::ranges::max(recent, {}, &Moment::working)->working;
    for (Moment* within : recent) within->level = std::min(within->level, highest);
  }
}

}  // namespace

std::vector<double> MovingImbalance(const Samples& samples,
                                    const std::vector<std::uint32_t>& piece_of_site,
                                    std::size_t piece_count) {
  const double slice = InSeconds(kSliceLength);
  std::map<std::uint32_t, Moment> moments;
  for (const Samples::SliceTime& entry : samples.slices) {
    if (piece_of_site[entry.time.site] == kNoPiece) continue;
    moments[entry.slice].working += InSeconds(entry.time) / slice;
  }
  const double period = InSeconds(samples.run_seen) / std::max(1.0, double(samples.count));
  const auto stretch = std::size_t(kSamplesInAStretch * std::max(1.0, period / slice));
  std::vector<double> waiting(piece_count);
  if (moments.size() < stretch) return waiting;
  SetLevels(stretch, moments);

  // For each piece, its wall time at each level.
  std::vector<std::map<double, double>> walls(piece_count);
  for (const Samples::SliceTime& entry : samples.slices) {
    if (piece_of_site[entry.time.site] == kNoPiece) continue;
    const Moment& moment = moments.at(entry.slice);
    walls[piece_of_site[entry.time.site]][std::round(moment.level)] +=
        std::ldexp(InSeconds(entry.time) / std::max(1.0, moment.working), int(samples.thinning));
  }
  for (std::size_t piece = 0; piece < piece_count; ++piece) {
    double work = 0;
    for (const auto& [level, wall] : walls[piece]) work += level * wall;
    double best = 0;
    double below = 0;
    for (const auto& [level, wall] : walls[piece]) {
      if (below < kBest * work) best = level;
      below += level * wall;
    }
    for (const auto& [level, wall] : walls[piece]) {
      // The highest of a few random counts varies this much.
      if (level >= 1 && best - level > std::sqrt(best) / 2) {
        waiting[piece] += (best - level) * wall / std::max<double>(best, samples.cpu_count);
      }
    }
  }
  return waiting;
}

}  // namespace qaas
