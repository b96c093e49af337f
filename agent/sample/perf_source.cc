#include "agent/sample/perf_source.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <span>
#include <system_error>

#include "agent/sample/perf_event.h"
#include "agent/sample/ring_reader.h"

namespace qaas {
namespace {

// What an ordinary user may lock for each CPU, over all processes.
constexpr std::size_t kLargestRing = 512 << 10;
constexpr Nanos kLongestInterval = std::chrono::milliseconds(100);
constexpr std::size_t kEndsOfAChurn = 8;
// Each takes a descriptor.
constexpr std::size_t kMostParents = 128;

std::size_t PageBytes() { return sysconf(_SC_PAGESIZE); }

perf_event_attr ClockEvent(Nanos period, bool with_kernel, std::size_t ring_bytes) {
  perf_event_attr event{};
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = period.count();
  event.exclude_kernel = with_kernel ? 0 : 1;
  // ReadRing expects just these.
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  event.sample_id_all = 1;
  event.mmap = event.comm = event.comm_exec = event.task = event.context_switch = 1;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  event.watermark = 1;
  event.wakeup_watermark = ring_bytes / 4;
  return event;
}

}  // namespace

class PerfSource::Ring {
 public:
  Ring(Descriptor event, std::uint32_t cpu, std::size_t bytes)
      : event_(std::move(event)),
        cpu_(cpu),
        bytes_(bytes),
        memory_(mmap(nullptr, PageBytes() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(),
                     0)) {}
  Ring(const Ring&) = delete;
  ~Ring() {
    if (mapped()) munmap(memory_, PageBytes() + bytes_);
  }

  bool mapped() const { return memory_ != MAP_FAILED; }
  int descriptor() const { return event_.get(); }

  void Read(Nanos now, Events& events) {
    auto& control = *static_cast<perf_event_mmap_page*>(memory_);
    const std::uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
    const std::string_view data(static_cast<const char*>(memory_) + PageBytes(), bytes_);
    ReadRing({data, control.data_tail, head, cpu_}, now, events);
    std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
  }

 private:
  Descriptor event_;
  std::uint32_t cpu_;
  std::size_t bytes_;
  void* memory_;
};

PerfSource::PerfSource(Nanos period, const std::vector<int>& cpus) {
  for (std::size_t bytes = kLargestRing; !OpenRings(period, cpus, bytes); bytes /= 2) {
    if (bytes <= 4 * PageBytes()) {
      throw std::system_error(ENOMEM, std::generic_category(), "no memory may be locked for it");
    }
  }
}

PerfSource::~PerfSource() = default;

// An inherited event needs a ring for each CPU. False where they are too large.
bool PerfSource::OpenRings(Nanos period, const std::vector<int>& cpus, std::size_t ring_bytes) {
  rings_.clear();
  for (const int cpu : cpus) {
    const auto open = [&] {
      return OpenForChildren(ClockEvent(period, samples_kernel_, ring_bytes), cpu);
    };
    Descriptor event = open();
    if (!event && errno == EACCES && std::exchange(samples_kernel_, false)) event = open();
    if (!event) throw std::system_error(errno, std::generic_category());
    rings_.push_back(std::make_unique<Ring>(std::move(event), cpu, ring_bytes));
    if (!rings_.back()->mapped()) return false;
  }
  if (rings_.empty()) throw std::system_error(ENODEV, std::generic_category());
  return true;
}

std::vector<pollfd> PerfSource::Alarms() const {
  std::vector<pollfd> alarms;
  alarms.reserve(rings_.size());
  for (const auto& ring : rings_) alarms.push_back({.fd = ring->descriptor(), .events = POLLIN});
  return alarms;
}

void PerfSource::Read(Nanos now, Events& events) {
  const std::size_t known = events.size();
  for (const auto& ring : rings_) ring->Read(now, events);
  for (const Event& event : std::span(events).subspan(known)) {
    if (std::holds_alternative<Event::Exited>(event.what)) {
      parents_.erase(event.tid);
      ++ended_;
    }
    // A team that stays is better off with the swap, which makes its switches cheaper.
    if (ended_ < kEndsOfAChurn) continue;
    const auto* forked = std::get_if<Event::Forked>(&event.what);
    if (forked == nullptr || parents_.contains(forked->parent_tid) ||
        parents_.size() >= kMostParents)
      continue;
    if (Descriptor anchor = KeepEventsWith(static_cast<pid_t>(forked->parent_tid))) {
      parents_.emplace(forked->parent_tid, std::move(anchor));
    }
  }
  interval_ = std::min(interval_ * 3 / 2, kLongestInterval);
}

}  // namespace qaas
