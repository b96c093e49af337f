#include "agent/profile/tabulate.h"

#include "agent/profile/compile_options.h"
#include "agent/profile/function_tables.h"
#include "agent/profile/kernel_time.h"
#include "agent/profile/loop_tables.h"
#include "agent/profile/sampling_notes.h"
#include "agent/profile/source_times.h"
#include "agent/profile/thread_tables.h"
#include "agent/profile/time_split.h"

namespace qaas {
namespace {

// A program that lives in the kernel may have no sample, and yet a profile.
bool SaysSomething(const Samples& samples, const SiteSeconds& seconds) {
  constexpr double kMoreThanStarting = 0.05;
  double kernel = 0;
  for (std::size_t site = 0; site < samples.sites.size(); ++site) {
    if (samples.sites[site].mode == Samples::Site::Mode::kKernel) kernel += seconds.cpu[site];
  }
  return (samples.count > 0 && seconds.total_cpu > 0) || kernel > kMoreThanStarting;
}

}  // namespace

pb::ProfileResult Tabulate(Samples samples, const ProfileContext& context) {
  FindKernelTime(samples);
  const CodeMap code(samples, SharesOfSites(samples), context.categories, context.lookups);
  SiteSeconds seconds = SecondsOfSites(samples, code);
  if (!OutnumberCpus(samples, code))
    seconds.held_up = std::min(seconds.idle, InSeconds(samples.held_up));

  pb::ProfileResult result;
  pb::Profile& profile = *result.mutable_profile();
  pb::ProfileMetrics& metrics = *profile.mutable_metrics();
  profile.set_process_count(samples.process_count);
  profile.set_thread_count(samples.thread_count);
  if (samples.length > Nanos(0)) metrics.set_total_seconds(InSeconds(samples.length));
  context.events.AddFigures(samples.counters, metrics.total_seconds(), metrics);
  AddLibraries(code, seconds, profile);
  if (SaysSomething(samples, seconds)) {
    if (samples.count > 0) {
      profile.mutable_sampling()->set_period_seconds(seconds.total_cpu / double(samples.count));
    }
    metrics.set_cpu_seconds(seconds.total_cpu);
    metrics.set_idle_seconds(seconds.idle);
    AddFunctionTables(samples, code, seconds, context.categories.Names(), profile);
    AddThreadTables(samples, code, context.nodes, profile);
    *profile.mutable_timeline() = TimelineOf(samples, code);
    AddThreadMetrics(samples, code, profile);
    AddCompileOptions(code, seconds, context.compiled, context.families, profile);
    AddLoopTables(code, seconds, context.read_source, context.show, profile);
    *result.mutable_source_times() = SourceTimesOf(samples, code, seconds);
    if (context.with_time_split) *result.mutable_time_split() = TimeSplitOf(samples, code, seconds);
    result.set_held_up_stretch(HeldUpStretch(samples, seconds));
  }
  DescribeSampling(samples, seconds, profile);
  return result;
}

}  // namespace qaas
