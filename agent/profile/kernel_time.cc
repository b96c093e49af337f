#include "agent/profile/kernel_time.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace qaas {

void FindKernelTime(Samples& samples) {
  using Mode = Samples::Site::Mode;
  // The timers read each thread's accounts themselves.
  if (samples.kernel_sampled || !samples.refusal.empty() || samples.run_unsampled <= Nanos(0)) {
    return;
  }
  // The accounts are themselves a sample, of one tick in 10 ms at worst: allow three deviations.
  constexpr double kLongestTick = 0.01;
  const double accounted = InSeconds(samples.run_kernel);
  const double at_most = accounted + 3 * std::sqrt(accounted * kLongestTick);
  const double part = std::min(1.0, at_most / InSeconds(samples.run_unsampled));

  std::vector<std::optional<std::uint32_t>> twins(samples.sites.size());
  for (std::size_t site = 0; site < twins.size(); ++site) {
    Samples::Site twin = samples.sites[site];
    if (std::exchange(twin.mode, Mode::kKernel) != Mode::kUnsampled) continue;
    twins[site] = samples.sites.size();
    samples.sites.push_back(twin);
  }
  const auto split = [&](auto& entries, const auto& time_of) {
    for (std::size_t i = 0, count = entries.size(); i < count; ++i) {
      const Samples::SiteTime gap = time_of(entries[i]);
      if (!twins[gap.site]) continue;
      const auto kernel = static_cast<std::uint32_t>(std::llround(part * gap.microseconds));
      time_of(entries[i]).microseconds -= kernel;
      entries.push_back(entries[i]);
      time_of(entries.back()) = {*twins[gap.site], kernel};
    }
  };
  for (Samples::Thread& thread : samples.threads) split(thread.times, std::identity());
  split(samples.pooled, std::identity());
  split(samples.slices, std::mem_fn(&Samples::SliceTime::time));
  std::ranges::sort(samples.slices, {}, &Samples::SliceTime::slice);
}

}  // namespace qaas
