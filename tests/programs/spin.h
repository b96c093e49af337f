#pragma once

#include <time.h>

static inline double cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// A macro, so that the time is the calling function's own. It reads the clock rarely: on a busy
// machine each reading may cost it the CPU just before the tick that would sample it.
#define SPIN(ms)                                                                       \
  for (double left = (ms), until = cpu_ms() + left; left > 0; left = until - cpu_ms()) \
    for (volatile int i = 0, count = 20000 + 100000 * (left < 200 ? left : 200); i < count; ++i)
