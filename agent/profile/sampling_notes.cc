#include "agent/profile/sampling_notes.h"

#include <fmt/format.h>

#include <cmath>

#include "common/text.h"

namespace qaas {
namespace {

constexpr double kWorthANote = 0.05;
constexpr const char* kTimersMiss =
    "The preloaded timers miss static programs, and those that are started without the "
    "environment.";

std::string SamplerText(const Samples& samples, const pb::ProfileMetrics& metrics) {
  if (!samples.refusal.empty()) {
    return fmt::format("timers preloaded into each thread, since perf_event_open was refused ({})",
                       samples.refusal);
  }
  return fmt::format("perf_event_open on cpu-clock, {} hardware counters{}",
                     metrics.has_cycles() ? "with" : "without",
                     samples.kernel_sampled ? "" : "; kernel time is from the threads' accounts");
}

std::string WhyEmpty(const Samples& samples) {
  // Several ticks of the slowest kernel.
  constexpr Nanos kEnoughToSample = std::chrono::milliseconds(50);
  if (samples.length == Nanos(0) && samples.start_seconds > 0) {
    return "the program ended before the delayed start, at " +
           FormatDuration(samples.start_seconds) + ".";
  }
  if (!samples.refusal.empty() &&
      (samples.thread_count == 0 ||
       samples.run_cpu - samples.run_seen + samples.run_unsampled > kEnoughToSample)) {
    return std::string("the program could not be sampled. ") + kTimersMiss;
  }
  return samples.length > kEnoughToSample && samples.run_cpu < samples.length / 2
             ? "the program mostly slept, and used too little CPU time for a sample."
             : "the program ended before the first sample.";
}

void NoteFewSamples(const Samples& samples, pb::Profile& profile) {
  constexpr std::uint64_t kFewSamples = 400;
  if (samples.count == 0 || samples.count >= kFewSamples) return;
  // Two standard errors, for a share of a half.
  profile.add_notes(fmt::format(
      "With only {}, a share may be off by up to {:.0f} points. A longer run would say more.",
      CountOf(samples.count, "sample"), 100 / std::sqrt(double(samples.count))));
}

void NoteGaps(const Samples& samples, pb::Profile& profile) {
  const double unseen = InSeconds(samples.run_cpu - samples.run_seen);
  if (samples.start_seconds > 0 && unseen >= kWorthANote * profile.metrics().cpu_seconds()) {
    profile.add_notes(
        fmt::format("The sampler missed {} of CPU time, before or after the delayed start. The "
                    "shares leave it out.",
                    FormatDuration(unseen)));
  }
  for (const pb::FunctionProfile& function : profile.functions()) {
    if (function.name() != "[not sampled]" || function.share() < kWorthANote) continue;
    profile.add_notes(
        fmt::format("{:.0f}% of the CPU time has no samples, and counts as `others`. {}",
                    100 * function.share(),
                    samples.refusal.empty()
                        ? "That is the time of threads too short for a sample, of switching "
                          "between threads, of ending processes, and what a hypervisor took."
                        : std::string(kTimersMiss) +
                              " They also miss very short threads, and time in signal handlers."));
  }
  double nameless = 0;
  for (const pb::FunctionProfile& function : profile.functions()) {
    if (function.category() == kBinaryCategory && function.name().starts_with("[unnamed at"))
      nameless += function.share();
  }
  if (nameless >= kWorthANote) {
    profile.add_notes(
        "The program is stripped, so its functions have no names, and any runtime that is linked "
        "into it counts as `binary`.");
  }
  for (const pb::LibraryProfile& library : profile.libraries()) {
    if (library.problem().empty() || !library.seen()) continue;
    profile.add_notes(fmt::format("The functions of {} have no names, since {}.", library.name(),
                                  library.problem()));
  }
}

}  // namespace

void DescribeSampling(const Samples& samples, const SiteSeconds& seconds, pb::Profile& profile) {
  pb::Sampling& sampling = *profile.mutable_sampling();
  sampling.set_sampler(samples.refusal.empty() ? pb::Sampling::PERF_EVENT : pb::Sampling::TIMER);
  sampling.set_description(SamplerText(samples, profile.metrics()));
  sampling.set_start_seconds(samples.start_seconds);
  sampling.set_samples(samples.count);
  sampling.set_lost_samples(samples.lost);
  if (profile.functions().empty()) {
    profile.add_notes("The profile is empty: " + WhyEmpty(samples));
    return;
  }
  NoteFewSamples(samples, profile);
  if (samples.overflowed) {
    profile.add_notes(fmt::format(
        "The sampler's buffer was full, and {} lost. Shares may be skewed, and code that was "
        "loaded just then may be [unknown].",
        samples.lost > 0 ? "at least " + CountOf(samples.lost, "record") + " were"
                         : "records may have been"));
  }
  NoteGaps(samples, profile);
  if (const double part = seconds.held_up / InSeconds(samples.length); part >= 2 * kWorthANote) {
    profile.add_notes(fmt::format(
        "Other work kept the program from its CPUs for {:.0f}% of the time, which counts as idle.",
        100 * part));
  }
}

}  // namespace qaas
