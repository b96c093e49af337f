// The signal of the timers, which the program must not notice.
#pragma once

#include <csignal>
#include <cstdint>

namespace qaas {

// Rarely used, and ignored by default: one that is pending at an `exec` kills nothing.
inline constexpr int kTickSignal = SIGURG;

// From now on the program's own handler gets only the signals that are no ticks.
void CatchTicks(void (*on_tick)(std::uint64_t address));
// What marks a timer's signal as a tick.
sigval TickMark();

// Lets ticks reach this thread, on a stack of their own: a coroutine's may have no room for them.
void PrepareThread();
void ReleaseThread();

}  // namespace qaas
