#include "agent/sample/tally.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <limits>

namespace qaas {
namespace {

using Mode = Samples::Site::Mode;

constexpr std::size_t kMostShortThreads = 10'000;
// A tick that comes later was held up, as by a blocked signal, and its address says little.
constexpr Nanos kLongestTick = std::chrono::milliseconds(25);

}  // namespace

void Tally::SiteTimes::Add(Samples::SiteTime time) {
  std::uint32_t& sum = microseconds_[time.site];
  if (sum > std::numeric_limits<std::uint32_t>::max() - time.microseconds) {
    full_.push_back({time.site, std::exchange(sum, 0)});
  }
  sum += time.microseconds;
}

std::vector<Samples::SiteTime> Tally::SiteTimes::Take() && {
  full_.reserve(full_.size() + microseconds_.size());
  for (const auto& [site, sum] : microseconds_) full_.push_back({site, sum});
  return std::move(full_);
}

void Tally::Thread::RunOn(std::uint32_t next_cpu) {
  if (std::exchange(cpu, next_cpu) != next_cpu) on_this_cpu = {};
}

std::size_t Tally::SiteHash::operator()(const Samples::Site& site) const {
  return boost::hash_value(std::tuple(site.file_offset, site.module, site.mode));
}

Tally::Tally(Nanos from, Nanos period, SliceLog slices)
    : from_(from), period_(period), slices_(std::move(slices)) {
  samples_.modules.push_back({"[unknown]"});
}

void Tally::Add(const Event& event) {
  std::visit([&](const auto& what) { On(event, what); }, event.what);
}

Samples Tally::Finish(Nanos end) && {
  while (!threads_.empty()) End(threads_.begin()->first, end);
  samples_.length = std::max(end - from_, Nanos(0));
  samples_.pooled = std::move(pooled_).Take();
  slices_.MoveInto(samples_);
  return std::move(samples_);
}

void Tally::On(const Event& event, const Event::Forked& forked) {
  // Their numbers are in use again, so their ends were lost.
  End(event.tid, event.time);
  if (event.pid != forked.parent_pid) EndThreadsOf(event.pid, event.time);
  Thread& thread = ThreadOf(event);
  if (const auto parent = threads_.find(forked.parent_tid); parent != threads_.end()) {
    thread.record.name = parent->second.record.name;
  }
  if (event.pid != forked.parent_pid && processes_.contains(forked.parent_pid)) {
    thread.process->space = processes_.at(forked.parent_pid).space;
  }
}

void Tally::On(const Event& event, const Event::Named& named) {
  Thread& thread = ThreadOf(event);
  thread.record.name = named.name;
  if (!named.by_exec) return;
  EndThreadsOf(event.pid, event.time, event.tid);
  thread.process->space = {};
  thread.last_site = {};
}

void Tally::On(const Event& event, const Event::Mapped& mapped) {
  const auto [module, is_new] =
      modules_.try_emplace({mapped.path, mapped.stamp}, samples_.modules.size());
  if (is_new) samples_.modules.push_back({mapped.path, mapped.stamp});
  ThreadOf(event).process->space.Map(mapped, module->second);
}

void Tally::On(const Event& event, const Event::Switched& switched) {
  const auto found = threads_.find(event.tid);
  if (found == threads_.end()) return;
  Thread& thread = found->second;
  if (!switched.in) Accrue(thread, event.time, period_);
  if (switched.in && thread.ready_since) HoldUp(event.time, event.time - *thread.ready_since);
  thread.ready_since = switched.preempted ? std::optional(event.time) : std::nullopt;
  thread.running_since = switched.in ? std::optional(event.time) : std::nullopt;
  if (switched.in) thread.RunOn(event.cpu);
}

void Tally::On(const Event& event, const Event::Sampled& sampled) {
  Thread& thread = ThreadOf(event);
  thread.RunOn(event.cpu);
  Accrue(thread, event.time, period_, period_);
  if (!sampled.in_kernel) thread.last_site = thread.process->space.Find(sampled.address);
  Credit(thread, sampled.in_kernel ? Mode::kKernel : Mode::kUser, event.time, period_);
  if (event.time >= from_) ++samples_.count;
}

void Tally::On(const Event& event, const Event::Ticked& ticked) {
  Thread& thread = ThreadOf(event);
  thread.RunOn(event.cpu);
  const Event::Ticked before = std::exchange(thread.last_tick, ticked);
  const bool is_sample = ticked.address != RunAddress{};
  const Nanos user = std::max(ticked.user - before.user, Nanos(0));
  const Nanos ran = user + ticked.kernel - before.kernel;
  const Nanos away = event.time - thread.ready_since.value_or(event.time - ran) - ran;
  // A thread that is often off its CPU can dodge the kernel's ticks, and is then late in good
  // faith.
  const bool believed = user <= kLongestTick || away > user / 4;
  const Nanos sampled = is_sample && believed ? user : Nanos(0);
  if (ticked.sleeps == before.sleeps) HoldUp(event.time, away);
  thread.ready_since = event.time;
  if (is_sample) thread.last_site = thread.process->space.Find(ticked.address);
  Credit(thread, Mode::kKernel, event.time - user, ticked.kernel - before.kernel);
  Credit(thread, Mode::kUnsampled, event.time - sampled, user - sampled);
  Credit(thread, Mode::kUser, event.time, sampled);
  if (is_sample && event.time >= from_) ++samples_.count;
}

void Tally::On(const Event& event, const Event::Exited& exited) {
  if (exited.whole_process) {
    EndThreadsOf(event.pid, event.time);
  } else {
    End(event.tid, event.time);
  }
}

void Tally::On(const Event& event, const Event::Lost& lost) {
  if (event.time >= from_) samples_.lost += lost.count;
  samples_.overflowed = true;
  // They may have slept meanwhile.
  for (auto& [tid, thread] : threads_) {
    if (thread.cpu == event.cpu) thread.running_since.reset();
  }
}

Tally::Thread& Tally::ThreadOf(const Event& event) {
  const auto [entry, is_new] = threads_.try_emplace(event.tid);
  Thread& thread = entry->second;
  if (!is_new) return thread;
  Process& process = processes_[event.pid];
  if (process.tids.empty()) process.number = processes_made_++;
  process.tids.insert(event.tid);
  thread.process = &process;
  thread.cpu = event.cpu;
  thread.record = {.process = process.number,
                   .pid = event.pid,
                   .tid = event.tid,
                   .start = std::max(event.time - from_, Nanos(0))};
  return thread;
}

// Time that runs on without samples is the kernel's, where that cannot be sampled.
void Tally::Accrue(Thread& thread, Nanos now, Nanos may_owe, Nanos sampled) {
  const Nanos ran = now - thread.running_since.value_or(now - sampled);
  thread.running_since = now;
  thread.owed += std::max(ran, Nanos(0)) - sampled;
  if (thread.owed <= may_owe) return;
  // Half may stay, or else the samples' jitter would add up here.
  const Nanos unsampled = thread.owed - may_owe / 2;
  thread.owed -= unsampled;
  Credit(thread, Mode::kUnsampled, now - sampled, unsampled);
}

// For the `time` that ended at `now`.
void Tally::Credit(Thread& thread, Mode mode, Nanos now, Nanos time) {
  if (time <= Nanos(0)) return;
  samples_.run_seen += time;
  if (mode == Mode::kUnsampled) samples_.run_unsampled += time;
  time = std::min(time, now - from_);
  if (time <= Nanos(0)) return;

  Samples::Site site = thread.last_site;
  site.mode = mode;
  const auto [entry, is_new] = sites_.try_emplace(site, samples_.sites.size());
  if (is_new) samples_.sites.push_back(site);
  constexpr std::int64_t kMostAtOnce = std::numeric_limits<std::uint32_t>::max();
  for (std::int64_t left = std::chrono::round<std::chrono::microseconds>(time).count(); left > 0;
       left -= kMostAtOnce) {
    thread.times.Add({entry->second, static_cast<std::uint32_t>(std::min(left, kMostAtOnce))});
  }

  Samples::Thread& record = thread.record;
  const auto cpu = static_cast<int>(thread.cpu);
  if (thread.on_this_cpu == Nanos(0) && std::ranges::count(record.cpus, cpu) == 0) {
    record.cpus.push_back(cpu);
  }
  thread.active += time;
  thread.on_this_cpu += time;
  record.longest_on_one_cpu = std::max(record.longest_on_one_cpu, thread.on_this_cpu);

  // Neither a thread nor a CPU does two things at once, whatever the jitter.
  Nanos& cpu_until = cpu_placed_until_[thread.cpu];
  const Nanos start = std::clamp(std::max(cpu_until, thread.placed_until), now - from_ - time,
                                 now - from_ + kLongestTick);
  cpu_until = thread.placed_until = start + time;
  slices_.Add(entry->second, start, start + time);
}

void Tally::HoldUp(Nanos now, Nanos time) {
  samples_.held_up += std::max(std::min(time, now - from_), Nanos(0));
}

void Tally::End(std::uint32_t tid, Nanos now) {
  auto node = threads_.extract(tid);
  if (!node) return;
  Thread& thread = node.mapped();
  Accrue(thread, now, Nanos(0));
  Samples::Thread& record = thread.record;
  const std::uint32_t pid = record.pid;
  if (now > from_) {
    ++samples_.thread_count;
    if (!std::exchange(thread.process->counted, true)) ++samples_.process_count;
    record.end = std::max(now - from_, record.start);
    record.times = std::move(thread.times).Take();
    // The kernel hands a running timer on from one thread to the next, which so may get samples for
    // more time than it had.
    if (thread.owed < Nanos(0) && thread.active > Nanos(0)) {
      const Nanos excess = std::min(-thread.owed, thread.active);
      const double part = 1 - InSeconds(excess) / InSeconds(thread.active);
      for (Samples::SiteTime& time : record.times)
        time.microseconds = std::llround(part * time.microseconds);
      record.longest_on_one_cpu = std::chrono::round<Nanos>(part * record.longest_on_one_cpu);
      samples_.run_seen -= excess;
    }
    if (samples_.threads.size() < kMostShortThreads || 100 * thread.active >= record.end) {
      samples_.threads.push_back(std::move(record));
    } else {
      for (const Samples::SiteTime time : record.times) pooled_.Add(time);
    }
  }
  thread.process->tids.erase(tid);
  if (thread.process->tids.empty()) processes_.erase(pid);
}

void Tally::EndThreadsOf(std::uint32_t pid, Nanos now, std::optional<std::uint32_t> but) {
  if (!processes_.contains(pid)) return;
  const std::set<std::uint32_t> tids = processes_.at(pid).tids;
  for (const std::uint32_t tid : tids) {
    if (tid != but) End(tid, now);
  }
}

}  // namespace qaas
