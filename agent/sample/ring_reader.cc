#include "agent/sample/ring_reader.h"

#include <linux/limits.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <optional>

namespace qaas {
namespace {

// Ends every record. In a sample it follows the address.
struct Origin {
  std::uint32_t pid, tid;
  std::uint64_t time;
};
struct MapBody {
  std::uint32_t pid, tid;
  std::uint64_t start, length, file_offset;
};
struct TaskBody {
  std::uint32_t pid, parent_pid, tid, parent_tid;
};
struct NameBody {
  std::uint32_t pid, tid;
};
struct LostBody {
  std::uint64_t id, count;
};

// Removes it from the front of `bytes`.
template <typename Fixed>
std::optional<Fixed> Take(std::string_view& bytes) {
  if (bytes.size() < sizeof(Fixed)) return std::nullopt;
  Fixed value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

std::string UpToNul(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

// `spare` holds the bytes where they wrap.
std::string_view Unwrapped(std::string_view ring, std::uint64_t at, std::size_t size,
                           std::string& spare) {
  const std::string_view first = ring.substr(at % ring.size(), size);
  if (first.size() == size) return first;
  return spare.assign(first).append(ring.substr(0, size - first.size()));
}

// False for a record that is too short. Those of other types are passed over.
bool Decode(const perf_event_header& header, std::string_view body, std::uint32_t cpu,
            Events& events) {
  if (body.size() < sizeof(Origin)) return false;
  std::string_view trailer = body.substr(body.size() - sizeof(Origin));
  body.remove_suffix(sizeof(Origin));
  const Origin origin = *Take<Origin>(trailer);
  // Beyond this, sums of times could overflow.
  if (origin.time >> 60 != 0) return false;
  const auto add = [&](const auto& thread, auto what) {
    events.push_back({Nanos(origin.time), thread.pid, thread.tid, cpu, std::move(what)});
    return true;
  };
  switch (header.type) {
    case PERF_RECORD_SAMPLE: {
      const auto address = Take<RunAddress>(body);
      const bool in_user = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
      return address && add(origin, Event::Sampled{*address, !in_user});
    }
    case PERF_RECORD_SWITCH:
      return add(origin, Event::Switched{(header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0,
                                         (header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0});
    case PERF_RECORD_MMAP: {
      const auto map = Take<MapBody>(body);
      return map && add(*map, Event::Mapped{RunAddress{map->start}, map->length, map->file_offset,
                                            UpToNul(body)});
    }
    case PERF_RECORD_COMM: {
      const auto name = Take<NameBody>(body);
      const bool by_exec = (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
      if (!name) return false;
      add(*name, Event::Named{UpToNul(body), by_exec});
      // Events begin with the first `exec`, when the thread is running already.
      return !by_exec || add(*name, Event::Switched{true});
    }
    case PERF_RECORD_FORK: {
      const auto task = Take<TaskBody>(body);
      return task && add(*task, Event::Forked{task->parent_pid, task->parent_tid});
    }
    case PERF_RECORD_EXIT: {
      const auto task = Take<TaskBody>(body);
      return task && add(*task, Event::Exited{});
    }
    case PERF_RECORD_LOST: {
      const auto lost = Take<LostBody>(body);
      return lost && add(origin, Event::Lost{lost->count});
    }
    default:
      return true;
  }
}

bool ReadRecords(const RingContent& ring, Events& events) {
  if (ring.head - ring.tail > ring.bytes.size()) return false;
  std::string spare;
  for (std::uint64_t at = ring.tail; at != ring.head;) {
    if (ring.head - at < sizeof(perf_event_header)) return false;
    std::string_view start = Unwrapped(ring.bytes, at, sizeof(perf_event_header), spare);
    const perf_event_header header = *Take<perf_event_header>(start);
    if (header.size < sizeof header || header.size > ring.head - at) return false;
    const std::string_view record = Unwrapped(ring.bytes, at, header.size, spare);
    if (!Decode(header, record.substr(sizeof header), ring.cpu, events)) return false;
    at += header.size;
  }
  return true;
}

}  // namespace

void ReadRing(const RingContent& ring, Nanos now, Events& events) {
  // The kernel reports a loss only with the next record that fits, and there may be none.
  const std::size_t longest_record = std::min<std::size_t>(PATH_MAX + 64, ring.bytes.size() / 4);
  const bool full = ring.head - ring.tail + longest_record > ring.bytes.size();
  if (!ReadRecords(ring, events) || full) {
    events.push_back({.time = now, .cpu = ring.cpu, .what = Event::Lost{}});
  }
}

}  // namespace qaas
