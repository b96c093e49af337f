#include "agent/profile/stretches.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <optional>
#include <set>

#include "agent/profile/site_seconds.h"

namespace qaas {
namespace {

constexpr double kSamplesInAStretch = 12;
// A piece's best is the number of threads within which this part of its work is done.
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

// Follows the run in order, and tells serial code from the end of parallel code.
class LoneThread {
 public:
  bool IsSerial(const CodePiece& piece, double level) {
    const bool alone = level <= 1;
    if (alone != std::exchange(alone_, alone)) {
      caller_is_serial_.reset();
      if (!alone) shared_.clear();
    }
    if (!alone) {
      shared_.insert(piece.function);
      return false;
    }
    // A library works for the user's code that was seen last.
    if (piece.own) caller_is_serial_ = !shared_.contains(piece.function);
    return caller_is_serial_.value_or(!shared_.contains(piece.function));
  }

 private:
  bool alone_ = true;
  // The functions of the last stretch in which several threads worked.
  std::set<std::uint32_t> shared_;
  std::optional<bool> caller_is_serial_;
};

// From a piece's wall time at each level.
double WaitBelowBest(const std::map<double, double>& walls, double cpus) {
  double work = 0;
  for (const auto& [level, wall] : walls) work += level * wall;
  double best = 0;
  double below = 0;
  for (const auto& [level, wall] : walls) {
    if (below < kBest * work) best = level;
    below += level * wall;
  }
  double wait = 0;
  for (const auto& [level, wall] : walls) {
    // The highest of a few random counts varies this much.
    if (level >= 1 && best - level > std::sqrt(best) / 2) {
      wait += (best - level) * wall / std::max(best, cpus);
    }
  }
  return wait;
}

}  // namespace

std::vector<StretchWaits> WaitsInStretches(const Samples& samples,
                                           const std::vector<std::uint32_t>& piece_of_site,
                                           const std::vector<CodePiece>& pieces) {
  const double slice = InSeconds(kSliceLength);
  std::map<std::uint32_t, Moment> moments;
  for (const Samples::SliceTime& entry : samples.slices) {
    if (piece_of_site[entry.time.site] == kNoPiece) continue;
    moments[entry.slice].working += InSeconds(entry.time) / slice;
  }
  const double period = SecondsPerSample(samples);
  const auto stretch = std::size_t(kSamplesInAStretch * std::max(1.0, period / slice));
  std::vector<StretchWaits> waits(pieces.size());
  if (moments.size() < stretch) return waits;
  SetLevels(stretch, moments);

  const double cpus = std::max(1U, samples.cpu_count);
  std::vector<std::map<double, double>> walls(pieces.size());
  LoneThread lone;
  for (const Samples::SliceTime& entry : samples.slices) {
    const std::uint32_t piece = piece_of_site[entry.time.site];
    if (piece == kNoPiece) continue;
    const Moment& moment = moments.at(entry.slice);
    const double level = std::round(moment.level);
    const double wall =
        std::ldexp(InSeconds(entry.time) / std::max(1.0, moment.working), int(samples.thinning));
    if (lone.IsSerial(pieces[piece], level)) {
      waits[piece].serial += wall * (1 - 1 / cpus);
    } else {
      walls[piece][level] += wall;
    }
  }
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    waits[piece].uneven = WaitBelowBest(walls[piece], cpus);
  }
  return waits;
}

}  // namespace qaas
