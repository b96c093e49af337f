// Spends 200 ms of CPU time in each of: a thread that blocks signals, a child, a library that it
// opens, and another that takes the first one's place.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#ifdef PLUGIN
void PLUGIN(void) { SPIN(200); }
#else
static void* in_thread(void* unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, 0);
  SPIN(200);
  return unused;
}

__attribute__((noinline)) static void in_child(void) { SPIN(200); }

static void call(const char* file, const char* name) {
  void* library = dlopen(file, RTLD_NOW);
  ((void (*)(void))dlsym(library, name))();
  dlclose(library);
}

int main(void) {
  for (int descriptor = 3; descriptor < 100; ++descriptor) close(descriptor);
  pthread_t thread;
  pthread_create(&thread, 0, in_thread, 0);
  pthread_join(thread, 0);
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  wait(0);
  call("./libfirst.so", "in_first");
  call("./libsecond.so", "in_second");
  return 0;
}
#endif
