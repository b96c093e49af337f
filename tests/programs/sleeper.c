// Sleeps for MS milliseconds, so that a busy machine cannot change which variant is fastest.
// Other macros make it misbehave.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef MS
#define MS 100
#endif
#ifndef ANSWER
#define ANSWER 42
#endif

int main(void) {
#ifdef CRASH
  abort();
#endif
  const struct timespec pause = {MS / 1000, MS % 1000 * 1000000L};
  nanosleep(&pause, NULL);
  printf("answer = %d\nrate = %d.00\n", ANSWER, 1000 + MS);
  return 0;
}
