#include "agent/profile/thread_tables.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/placement/cpus.h"

namespace qaas {
namespace {

constexpr int kMostListed = 1000;

struct Load {
  const Samples::Thread* thread = nullptr;
  double active = 0;
  double in_runtime = 0;

  // A sample may stand for a little time from before the thread's start.
  double Lifetime() const { return std::max(active, InSeconds(thread->end - thread->start)); }
};

Load LoadOf(const Samples::Thread& thread, const CodeMap& code) {
  Load load{&thread};
  for (const Samples::SiteTime time : thread.times) {
    load.active += InSeconds(time);
    if (!code.sites()[time.site].runtime.empty()) load.in_runtime += InSeconds(time);
  }
  return load;
}

template <typename Row>
void AddTimes(const std::map<std::string_view, double>& by_category, Row& row) {
  for (const auto& [category, seconds] : by_category) {
    if (seconds <= 0) continue;
    (*row.mutable_categories())[std::string(category)] += seconds;
    row.set_active_seconds(row.active_seconds() + seconds);
  }
}

template <typename Row>
void Finish(google::protobuf::RepeatedPtrField<Row>& rows) {
  std::stable_sort(rows.pointer_begin(), rows.pointer_end(), [](const Row* a, const Row* b) {
    return a->active_seconds() > b->active_seconds();
  });
  if (rows.size() > kMostListed) rows.DeleteSubrange(kMostListed, rows.size() - kMostListed);
  for (Row& row : rows) {
    for (auto& category : *row.mutable_categories()) category.second /= row.active_seconds();
  }
}

// MPI starts threads that only listen. Of a rank's nearly idle ones, keep those that have a CPU.
void DropListeners(double idle_seconds, std::uint32_t cpu_count, std::vector<Load>& loads) {
  std::map<std::uint32_t, std::uint32_t> kept_of_rank;
  for (const Load& load : loads) {
    if (load.thread->rank) kept_of_rank[*load.thread->rank] += load.active > idle_seconds ? 1 : 0;
  }
  std::erase_if(loads, [&](const Load& load) {
    return load.thread->rank && load.active <= idle_seconds &&
           ++kept_of_rank[*load.thread->rank] > cpu_count / kept_of_rank.size();
  });
}

// Without the shells, wrappers and main threads that only wait for the others.
std::vector<Load> WorkersOf(const Samples& samples, const CodeMap& code) {
  constexpr double kLeastPart = 0.01;
  std::vector<Load> loads;
  std::map<std::uint32_t, double> by_process;
  double busiest = 0;
  double busiest_thread = 0;
  for (const Samples::Thread& thread : samples.threads) {
    loads.push_back(LoadOf(thread, code));
    busiest_thread = std::max(busiest_thread, loads.back().active);
    busiest = std::max(busiest, by_process[thread.process] += loads.back().active);
  }
  std::erase_if(loads, [&](const Load& load) {
    const double process = by_process[load.thread->process];
    return process <= kLeastPart * busiest ||
           (load.thread->tid == load.thread->pid && load.active <= kLeastPart * busiest_thread);
  });
  DropListeners(kLeastPart * busiest_thread, samples.cpu_count, loads);
  return loads;
}

// The most that lived at once.
std::uint32_t PeakOf(const std::vector<Load>& loads) {
  std::map<Nanos, int> changes;
  for (const Load& load : loads) {
    ++changes[load.thread->start];
    --changes[load.thread->end];
  }
  int live = 0;
  int peak = 1;
  for (const auto& [moment, change] : changes) peak = std::max(peak, live += change);
  return peak;
}

// How many threads could have worked side by side. Those that follow one another or share a CPU
// could not, and nor could a process and the child that it waits for.
std::uint32_t WidthOf(const std::vector<Load>& loads, const pb::Timeline& timeline,
                      std::uint32_t cpu_count) {
  std::map<std::uint32_t, std::vector<Load>> by_process;
  for (const Load& load : loads) by_process[load.thread->process].push_back(load);
  std::uint32_t together = 1;
  for (const auto& [process, own] : by_process) together = std::max(together, PeakOf(own));
  for (int step = 0; step < timeline.working_size(); ++step) {
    together = std::max<std::uint32_t>(
        together, std::lround(timeline.working(step) + timeline.in_runtime(step)));
  }
  return std::min({together, PeakOf(loads), std::max(1U, cpu_count)});
}

// A small function that all threads run misses some of them by chance.
bool RanOnFewer(const pb::FunctionProfile& function, double width, double samples) {
  const double missed = std::exp(-function.share() * samples / width);
  return function.threads() < width * (1 - missed) - 3 * std::sqrt(width * missed * (1 - missed));
}

}  // namespace

void AddThreadTables(const Samples& samples, const CodeMap& code, const Strings& nodes,
                     pb::Profile& profile) {
  std::map<std::uint32_t, pb::ProcessProfile*> processes;
  std::map<std::string, pb::NodeProfile> by_node;
  for (const Samples::Thread& thread : samples.threads) {
    const std::string& node = nodes.size() == 1 ? nodes[0] : nodes.at(thread.rank.value_or(0));
    std::map<std::string_view, double> by_category;
    for (const Samples::SiteTime time : thread.times) {
      by_category[code.RowOf(time.site).category] += InSeconds(time);
    }
    const Load load = LoadOf(thread, code);
    pb::ThreadProfile& row = *profile.add_threads();
    row.set_node(node);
    row.set_pid(thread.pid);
    if (thread.rank) row.set_rank(*thread.rank);
    row.set_tid(thread.tid);
    row.set_name(Printable(thread.name));
    row.set_start_seconds(InSeconds(thread.start));
    row.set_lifetime_seconds(load.Lifetime());
    row.set_runtime_seconds(load.in_runtime);
    row.set_cpus(FormatCpus(thread.cpus));
    AddTimes(by_category, row);

    pb::ProcessProfile*& process = processes[thread.process];
    if (process == nullptr) process = profile.add_processes();
    process->set_node(node);
    process->set_pid(thread.pid);
    if (thread.rank) process->set_rank(*thread.rank);
    if (thread.tid == thread.pid || process->name().empty()) process->set_name(row.name());
    process->set_thread_count(process->thread_count() + 1);
    AddTimes(by_category, *process);
    AddTimes(by_category, by_node[node]);
  }
  Finish(*profile.mutable_threads());
  Finish(*profile.mutable_processes());

  if (nodes.front() != nodes.back()) {
    for (auto& [name, row] : by_node) {
      row.set_name(name);
      *profile.add_nodes() = std::move(row);
    }
    Finish(*profile.mutable_nodes());
    return;
  }
  // With the time of threads that are not listed.
  pb::NodeProfile& whole = *profile.add_nodes();
  whole.set_name(nodes.front());
  whole.set_active_seconds(profile.metrics().cpu_seconds());
  for (const auto& [category, share] : profile.categories()) {
    if (share > 0) (*whole.mutable_categories())[category] = share;
  }
}

bool OutnumberCpus(const Samples& samples, const CodeMap& code) {
  return PeakOf(WorkersOf(samples, code)) > samples.cpu_count;
}

void AddThreadMetrics(const Samples& samples, const CodeMap& code, pb::Profile& profile) {
  const std::vector<Load> loads = WorkersOf(samples, code);
  double active = 0;
  double lifetime = 0;
  double working = 0;
  double unmoved = 0;
  double most_active = 0;
  double most_working = 0;
  for (const Load& load : loads) {
    active += load.active;
    lifetime += load.Lifetime();
    working += load.active - load.in_runtime;
    unmoved += InSeconds(load.thread->longest_on_one_cpu);
    most_active = std::max(most_active, load.active);
    most_working = std::max(most_working, load.active - load.in_runtime);
  }
  pb::ProfileMetrics& metrics = *profile.mutable_metrics();
  const double total = metrics.total_seconds();
  // They would describe only a part of the program.
  constexpr double kLeastSeen = 0.8;
  if (total <= 0 || active <= 0 || active < kLeastSeen * metrics.cpu_seconds()) return;

  const std::uint32_t width = WidthOf(loads, profile.timeline(), samples.cpu_count);
  metrics.set_max_active_seconds(most_active);
  metrics.set_mean_active_seconds(active / double(loads.size()));
  metrics.set_activity_ratio(std::min(1.0, active / lifetime));
  metrics.set_active_threads(std::min(active / total, double(PeakOf(loads))));
  metrics.set_cpu_activity(std::min(1.0, active / total / width));
  metrics.set_affinity_stability(std::min(1.0, unmoved / active));

  double partly_parallel = 0;
  for (const pb::FunctionProfile& function : profile.functions()) {
    if (!function.module().empty() && RanOnFewer(function, width, double(samples.count))) {
      partly_parallel += function.seconds();
    }
  }
  metrics.set_partly_parallel_share(std::min(1.0, partly_parallel / total));

  if (most_working < 1e-6) return;
  const double without_runtime = most_active / most_working;
  metrics.mutable_potential()->mutable_perfect_runtime()->set_speedup(without_runtime);
  metrics.mutable_potential()->mutable_perfect_balance()->set_speedup(
      std::max(without_runtime, most_active / (working / width)));
}

}  // namespace qaas
