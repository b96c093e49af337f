#include "agent/sample/sampler.h"

#include <algorithm>
#include <ranges>
#include <system_error>

#include "agent/sample/perf_event.h"
#include "agent/sample/perf_source.h"
#include "agent/sample/system_cpus.h"
#include "agent/sample/tally.h"
#include "agent/sample/timer_source.h"

namespace qaas {
namespace {

// An event can reach its buffer after a later one has been read from another.
constexpr Nanos kLatestEvent = std::chrono::milliseconds(20);

Nanos Now() { return std::chrono::steady_clock::now().time_since_epoch(); }

Nanos FromSeconds(double seconds) {
  return std::chrono::round<Nanos>(std::chrono::duration<double>(seconds));
}

// Counters stand still there, and would be scaled up as if they had been taking turns.
bool RanOnEfficiencyCores(const Samples& samples) {
  const std::vector<int> efficient = EfficiencyCpus();
  return std::ranges::any_of(samples.threads, [&](const Samples::Thread& thread) {
    return std::ranges::find_first_of(thread.cpus, efficient) != thread.cpus.end();
  });
}

// Gives one name to all code that is in no file, and notes which file a path meant at the time.
void Identify(Event::Mapped& mapped) {
  if (mapped.path.empty() ||
      MatchesAny({"//anon", "/memfd:*", "/dev/zero*", "\\[anon*", "\\[heap]"}, mapped.path)) {
    mapped.path = "[generated code]";
  }
  if (mapped.path.starts_with('/')) mapped.stamp = FileStamp(mapped.path);
}

}  // namespace

Nanos SamplingPeriod(std::size_t cpu_count) {
  // Not round, so as to keep step with neither the kernel's tick nor the program's own timers.
  constexpr Nanos kShortest = std::chrono::microseconds(1'013);
  constexpr std::size_t kCpusAtFullRate = 32;
  return kShortest * ((cpu_count + kCpusAtFullRate - 1) / kCpusAtFullRate);
}

Sampler::Sampler(SampleRequest request, const std::vector<int>& cpus, Environment& environment)
    : request_(std::move(request)),
      cpu_count_(cpus.size()),
      anchor_(KeepEventsWith(0)),
      counters_(request_.counters) {
  try {
    auto perf = std::make_unique<PerfSource>(SamplingPeriod(cpu_count_),
                                             request_.origin ? cpus : OnlineCpus());
    samples_kernel_ = perf->samples_kernel();
    source_ = std::move(perf);
  } catch (const std::system_error& refused) {
    refusal_ = refused.what();
    source_ = std::make_unique<TimerSource>(environment);
  }
  if (request_.start_seconds > 0)
    restart_at_ = request_.origin.value_or(Now()) + FromSeconds(request_.start_seconds);
}

Sampler::~Sampler() = default;

Nanos Sampler::Patience() const {
  return restart_at_ ? std::clamp(*restart_at_ - Now(), Nanos(0), source_->Interval())
                     : source_->Interval();
}

void Sampler::Attend(Nanos started) {
  const Nanos now = Now();
  if (restart_at_ && now >= *restart_at_) {
    counters_.Restart();
    restart_at_.reset();
  }
  Digest(started, now - kLatestEvent);
}

void Sampler::Digest(Nanos started, Nanos until) {
  const std::size_t known = pending_.size();
  source_->Read(Now(), pending_);
  for (Event& event : pending_ | std::views::drop(known)) {
    if (auto* mapped = std::get_if<Event::Mapped>(&event.what)) Identify(*mapped);
  }
  std::ranges::stable_sort(pending_, {}, &Event::time);
  const auto later = std::ranges::upper_bound(pending_, until, {}, &Event::time);
  if (!tally_ && (known > 0 || until == Nanos::max())) {
    tally_ = std::make_unique<Tally>(
        request_.origin.value_or(started) + FromSeconds(request_.start_seconds),
        SamplingPeriod(cpu_count_));
  }
  if (!tally_) return;
  std::for_each(pending_.begin(), later, [&](const Event& event) { tally_->Add(event); });
  pending_.erase(pending_.begin(), later);
}

void Sampler::Finish(const Accounts& run) {
  Digest(run.started, Nanos::max());
  Samples samples = std::move(*tally_).Finish(run.ended);
  samples.refusal = refusal_;
  samples.kernel_sampled = samples_kernel_;
  samples.start_seconds = request_.start_seconds;
  samples.cpu_count = cpu_count_;
  samples.run_cpu = run.cpu;
  samples.run_kernel = run.kernel;
  if (!restart_at_ && !RanOnEfficiencyCores(samples)) samples.counters = counters_.Read();
  WriteSamples(request_.file, samples);
}

}  // namespace qaas
