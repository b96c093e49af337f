// Fails if anything writes below a small stack, or if its handler gets a signal that it did not
// send.
#include <signal.h>
#include <string.h>
#include <ucontext.h>

static volatile sig_atomic_t caught;
static void on_signal(int signal) { caught += signal == SIGURG; }

static void on_small_stack(void) {
  for (volatile int i = 0; i < 200000000; ++i) {
  }
}

int main(void) {
  enum { kGuard = 16384, kStack = 512 };
  static char memory[kGuard + kStack];
  static const char untouched[kGuard];
  static ucontext_t caller, coroutine;
  signal(SIGURG, on_signal);
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = memory + kGuard, .ss_size = kStack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, on_small_stack, 0);
  swapcontext(&caller, &coroutine);
  raise(SIGURG);
  return caught != 1 || memcmp(memory, untouched, kGuard) != 0;
}
