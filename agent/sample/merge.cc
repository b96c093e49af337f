#include "agent/sample/merge.h"

#include <algorithm>

#include "agent/sample/slice_log.h"

namespace qaas {

void RankMerger::Add(Samples samples, std::uint32_t rank) {
  const std::vector<std::uint32_t> sites = AddSites(samples);
  AddSums(samples);
  AddSlices(samples, sites);
  for (const Samples::SiteTime time : samples.pooled) {
    all_.pooled.push_back({sites[time.site], time.microseconds});
  }
  const std::uint32_t first_process = next_process_;
  for (Samples::Thread& thread : samples.threads) {
    thread.rank = rank;
    thread.process += first_process;
    next_process_ = std::max(next_process_, thread.process + 1);
    for (Samples::SiteTime& time : thread.times) time.site = sites[time.site];
    all_.threads.push_back(std::move(thread));
  }
  ++ranks_;
}

Samples RankMerger::Finish() && {
  std::ranges::stable_sort(all_.slices, {}, &Samples::SliceTime::slice);
  return std::move(all_);
}

// Returns what each of its sites is called now.
std::vector<std::uint32_t> RankMerger::AddSites(const Samples& samples) {
  std::vector<std::uint32_t> modules;
  modules.reserve(samples.modules.size());
  for (const Samples::Module& module : samples.modules) {
    const auto [entry, is_new] = modules_.try_emplace({module.path, module.stamp}, modules_.size());
    if (is_new) all_.modules.push_back(module);
    modules.push_back(entry->second);
  }
  std::vector<std::uint32_t> sites;
  sites.reserve(samples.sites.size());
  for (Samples::Site site : samples.sites) {
    site.module = modules[site.module];
    const auto [entry, is_new] =
        sites_.try_emplace({site.module, site.file_offset, site.mode}, sites_.size());
    if (is_new) all_.sites.push_back(site);
    sites.push_back(entry->second);
  }
  return sites;
}

void RankMerger::AddSums(const Samples& samples) {
  if (all_.refusal.empty()) all_.refusal = samples.refusal;
  all_.kernel_sampled = samples.kernel_sampled && (ranks_ == 0 || all_.kernel_sampled);
  all_.overflowed = all_.overflowed || samples.overflowed;
  all_.start_seconds = samples.start_seconds;
  all_.length = std::max(all_.length, samples.length);
  for (const auto count : {&Samples::count, &Samples::lost}) all_.*count += samples.*count;
  for (const auto count : {&Samples::cpu_count, &Samples::thread_count, &Samples::process_count}) {
    all_.*count += samples.*count;
  }
  for (const auto time : {&Samples::held_up, &Samples::run_cpu, &Samples::run_kernel,
                          &Samples::run_seen, &Samples::run_unsampled}) {
    all_.*time += samples.*time;
  }
  if (ranks_ == 0) {
    all_.counters = samples.counters;
    return;
  }
  // A sum that lacks a rank would be wrong.
  if (all_.counters.size() != samples.counters.size()) all_.counters.clear();
  for (std::size_t i = 0; i < all_.counters.size(); ++i) {
    std::optional<double>& sum = all_.counters[i];
    const std::optional<double>& more = samples.counters[i];
    sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
  }
}

void RankMerger::AddSlices(const Samples& samples, const std::vector<std::uint32_t>& sites) {
  const auto thin_to = [&](std::uint32_t thinning) {
    all_.thinning = thinning;
    std::erase_if(all_.slices, [&](const auto& entry) { return !IsKept(entry.slice, thinning); });
  };
  if (samples.thinning > all_.thinning) thin_to(samples.thinning);
  for (const Samples::SliceTime& entry : samples.slices) {
    if (!IsKept(entry.slice, all_.thinning)) continue;
    all_.slices.push_back({entry.slice, {sites[entry.time.site], entry.time.microseconds}});
  }
  while (all_.slices.size() > kMostSliceTimes) thin_to(all_.thinning + 1);
}

void RecogniseCopies(Samples& samples) {
  const auto without_inode = [](const std::string& stamp) {
    return stamp.substr(stamp.find(' ') + 1);
  };
  for (Samples::Module& module : samples.modules) {
    const std::string own = module.stamp.empty() ? "" : FileStamp(module.path);
    if (without_inode(own) == without_inode(module.stamp)) module.stamp = own;
  }
}

void DropLeadIn(Samples& samples) {
  if (samples.threads.empty()) return;
  const Nanos first = std::ranges::min_element(samples.threads, {}, &Samples::Thread::start)->start;
  samples.dropped_slices = std::clamp(first, Nanos(0), samples.length) / kSliceLength;
  const Nanos dropped = samples.dropped_slices * kSliceLength;
  samples.length -= dropped;
  for (Samples::Thread& thread : samples.threads) {
    thread.start -= dropped;
    thread.end -= dropped;
  }
  for (Samples::SliceTime& entry : samples.slices)
    entry.slice -= std::min(entry.slice, samples.dropped_slices);
}

}  // namespace qaas
