// What the preloaded timer writes to the launcher's FIFO: this, then some text, in one atomic
// write.
#pragma once

#include <cstdint>

namespace qaas {

inline constexpr const char* kTimerLibrary = "libqaas-timer.so";
inline constexpr const char* kTimerFifoVariable = "QAAS_TIMER_FIFO";

struct TimerMessage {
  enum class Kind : std::uint32_t {
    // `value` is the address.
    kSample,
    // The text is a line of /proc/self/maps.
    kMapping,
    // These four have the thread's name as their text. For kFork, `value` is the parent's pid.
    kExec,
    kFork,
    kThreadEnd,
    kAccounts,
  };
  Kind kind = Kind::kSample;
  std::uint32_t text_bytes = 0;
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint32_t cpu = 0;
  // Messages of this process that found no room before this one.
  std::uint32_t lost = 0;
  // How often the thread has given up its CPU by itself.
  std::uint64_t sleeps = 0;
  std::uint64_t value = 0;
  // In nanoseconds: CLOCK_MONOTONIC, and the thread's CPU time so far.
  std::int64_t time = 0;
  std::int64_t user = 0;
  std::int64_t kernel = 0;
};

}  // namespace qaas
