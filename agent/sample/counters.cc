#include "agent/sample/counters.h"

#include <unistd.h>

#include "agent/sample/perf_event.h"

namespace qaas {

Counters::Counters(const std::vector<CounterCode>& codes) {
  for (const CounterCode& code : codes) {
    perf_event_attr event{};
    event.type = code.type;
    event.config = code.config;
    event.exclude_kernel = 1;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    const int leader = code.with_previous ? counters_.back().event.get() : -1;
    counters_.push_back({OpenForChildren(event, -1, leader)});
  }
}

Counters::Reading Counters::Counter::Now() const {
  Reading reading;
  return read(event.get(), &reading, sizeof reading) == sizeof reading ? reading : at_start;
}

void Counters::Restart() {
  for (Counter& counter : counters_) counter.at_start = counter.Now();
}

std::vector<std::optional<double>> Counters::Read() const {
  constexpr double kLeastRunning = 0.1;
  std::vector<std::optional<double>> counts;
  for (const Counter& counter : counters_) {
    const Reading now = counter.Now();
    const auto enabled = double(now.enabled - counter.at_start.enabled);
    const auto running = double(now.running - counter.at_start.running);
    counts.emplace_back();
    if (running <= kLeastRunning * enabled) continue;
    counts.back() = double(now.count - counter.at_start.count) * enabled / running;
  }
  return counts;
}

}  // namespace qaas
