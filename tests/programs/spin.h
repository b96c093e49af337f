#pragma once

#include <time.h>

static inline double cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// A macro, so that the time is the calling function's own.
#define SPIN(ms)                                          \
  for (double until = cpu_ms() + (ms); cpu_ms() < until;) \
    for (volatile int i = 0; i < 200000; ++i)
