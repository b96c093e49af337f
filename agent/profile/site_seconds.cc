#include "agent/profile/site_seconds.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "agent/sample/slice_log.h"

namespace qaas {
namespace {

// 0 for work, and 1 for a runtime.
std::size_t SideOf(const CodeMap& code, std::size_t site) {
  return code.sites()[site].runtime.empty() ? 0 : 1;
}

// Wall time for each second of CPU time.
std::vector<double> WallRatios(const Samples& samples, const CodeMap& code) {
  // In a thinned log, a single address has too few slices to go by.
  const auto group_of = [&](std::size_t site) {
    return samples.thinning == 0 ? site
                                 : 2 * std::size_t{code.sites()[site].row} + SideOf(code, site);
  };
  struct Sums {
    double cpu = 0;
    double wall = 0;
  };
  std::vector<Sums> groups(std::max(samples.sites.size(), 2 * code.rows().size()));
  std::array<Sums, 2> sides;
  for (auto first = samples.slices.begin(); first != samples.slices.end();) {
    const auto last = std::find_if(first, samples.slices.end(),
                                   [&](const auto& entry) { return entry.slice != first->slice; });
    std::array<double, 2> cpu{};
    for (auto entry = first; entry != last; ++entry) {
      cpu[SideOf(code, entry->time.site)] += InSeconds(entry->time);
    }
    const double length = InSeconds(kSliceLength);
    const std::array wall{std::min(cpu[0], length), std::clamp(length - cpu[0], 0.0, cpu[1])};
    for (; first != last; ++first) {
      if (first->time.microseconds == 0) continue;
      const std::size_t side = SideOf(code, first->time.site);
      for (Sums* sums : {&groups[group_of(first->time.site)], &sides[side]}) {
        sums->cpu += InSeconds(first->time);
        sums->wall += InSeconds(first->time) * wall[side] / cpu[side];
      }
    }
  }
  std::vector<double> ratios;
  for (std::size_t site = 0; site < samples.sites.size(); ++site) {
    const Sums& own = groups[group_of(site)];
    const Sums& sums = own.cpu > 0 ? own : sides[SideOf(code, site)];
    ratios.push_back(sums.cpu > 0 ? sums.wall / sums.cpu : 0);
  }
  return ratios;
}

SiteSeconds CpuOfSites(const Samples& samples) {
  SiteSeconds seconds{.cpu = std::vector<double>(samples.sites.size())};
  for (const Samples::SiteTime time : samples.pooled) seconds.cpu[time.site] += InSeconds(time);
  for (const Samples::Thread& thread : samples.threads) {
    for (const Samples::SiteTime time : thread.times) seconds.cpu[time.site] += InSeconds(time);
  }
  const double seen = std::reduce(seconds.cpu.begin(), seconds.cpu.end());
  // Only its sum over the whole run is known.
  if (samples.start_seconds == 0)
    seconds.unseen_cpu = std::max(0.0, InSeconds(samples.run_cpu - samples.run_seen));
  seconds.total_cpu = seen + seconds.unseen_cpu;
  return seconds;
}

}  // namespace

std::vector<double> SharesOfSites(const Samples& samples) {
  SiteSeconds seconds = CpuOfSites(samples);
  if (seconds.total_cpu > 0) {
    for (double& cpu : seconds.cpu) cpu /= seconds.total_cpu;
  }
  return std::move(seconds.cpu);
}

SiteSeconds SecondsOfSites(const Samples& samples, const CodeMap& code) {
  SiteSeconds seconds = CpuOfSites(samples);
  seconds.wall = WallRatios(samples, code);
  std::ranges::transform(seconds.wall, seconds.cpu, seconds.wall.begin(), std::multiplies());
  const double length = InSeconds(samples.length);
  const double busy = std::reduce(seconds.wall.begin(), seconds.wall.end());
  if (busy > length) {
    for (double& wall : seconds.wall) wall *= length / busy;
  } else {
    seconds.unseen_wall = std::min(seconds.unseen_cpu, length - busy);
    seconds.idle = length - busy - seconds.unseen_wall;
  }
  return seconds;
}

double HeldUpStretch(const Samples& samples, const SiteSeconds& seconds) {
  const double busy = InSeconds(samples.length) - seconds.idle;
  return busy > 0 ? 1 + seconds.held_up / busy : 1;
}

pb::Timeline TimelineOf(const Samples& samples, const CodeMap& code) {
  constexpr std::int64_t kMostSteps = 200;
  // Fewer would show the samples' grain more than the program.
  constexpr std::int64_t kFewestSlices = 8;
  const std::int64_t slices = samples.length / kSliceLength;
  const std::int64_t per_step =
      std::max(kFewestSlices << samples.thinning, (slices + kMostSteps - 1) / kMostSteps);
  pb::Timeline timeline;
  timeline.set_step_seconds(InSeconds(kSliceLength * per_step));
  auto entry = samples.slices.begin();
  for (std::int64_t first = 0; first + per_step / 2 <= slices; first += per_step) {
    const std::int64_t end = std::min(first + per_step, slices);
    double kept = 0;
    for (std::int64_t slice = first; slice < end; ++slice) {
      if (IsKept(static_cast<std::uint32_t>(slice) + samples.dropped_slices, samples.thinning))
        kept += InSeconds(kSliceLength);
    }
    std::array<double, 2> threads{};
    for (; entry != samples.slices.end() && entry->slice < end; ++entry) {
      threads[SideOf(code, entry->time.site)] += InSeconds(entry->time) / kept;
    }
    timeline.add_working(threads[0]);
    timeline.add_in_runtime(threads[1]);
  }
  return timeline;
}

}  // namespace qaas
