// libqaas-timer.so: gives each thread of a program a timer on its own CPU time, whose signal
// reports where the thread is. It uses nothing but libc.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "agent/sample/preload/original.h"
#include "agent/sample/preload/report.h"
#include "agent/sample/preload/tick_signal.h"

namespace qaas {
namespace {

using Kind = TimerMessage::Kind;

bool sampling = false;
pthread_once_t started = PTHREAD_ONCE_INIT;
pthread_key_t thread_end;
pid_t own_pid = 0;
[[gnu::tls_model("initial-exec")]] thread_local int thread_timer = -1;

void OnTick(std::uint64_t address) {
  if (thread_timer < 0) return;
  if (!IsInToldMapping(address)) TellMappings();
  Tell(Kind::kSample, address);
}

void TellWithName(Kind kind, std::uint64_t value = 0) {
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  Tell(kind, value, name.data());
}

void StartTimer() {
  PrepareThread();
  pthread_setspecific(thread_end, &thread_end);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTickSignal;
  event.sigev_value = TickMark();
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread_timer) != 0) {
    thread_timer = -1;
    return;
  }
  // The kernel looks at it only on its own tick, so the launcher weighs each sample.
  const timespec period{.tv_nsec = 1'000'000};
  const itimerspec schedule{period, period};
  syscall(SYS_timer_settime, thread_timer, 0, &schedule, nullptr);
}

void OnThreadEnd(void* /*unused*/) {
  syscall(SYS_timer_delete, std::exchange(thread_timer, -1));
  TellWithName(Kind::kThreadEnd);
  ReleaseThread();
}

void InForkedChild() {
  const int program_errno = errno;
  TellWithName(Kind::kFork, own_pid);
  own_pid = getpid();
  // The parent may be gone before the launcher hears of this child.
  ForgetMappings();
  StartTimer();
  errno = program_errno;
}

void StartProcess() {
  sampling = FindLauncher() && pthread_key_create(&thread_end, OnThreadEnd) == 0;
  if (!sampling) return;
  own_pid = getpid();
  CatchTicks(OnTick);
  pthread_atfork(nullptr, nullptr, InForkedChild);
  TellWithName(Kind::kExec);
  TellMappings();
  StartTimer();
}

// Other libraries' constructors run before ours, and may start threads.
[[gnu::constructor]] void EnsureStarted() { pthread_once(&started, StartProcess); }

[[gnu::destructor]] void AtExit() {
  // A thread whose end has been told must stay silent.
  if (thread_timer < 0) return;
  TellMappings();
  TellWithName(Kind::kAccounts);
}

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
};

void* RunThread(void* packed) {
  const ThreadStart start = *static_cast<ThreadStart*>(packed);
  std::free(packed);
  TellWithName(Kind::kFork, own_pid);
  StartTimer();
  return start.routine(start.argument);
}

}  // namespace
}  // namespace qaas

// NOLINTBEGIN(readability-identifier-naming): these stand in for libc's.
extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  qaas::EnsureStarted();
  const auto create = qaas::Original<pthread_create>("pthread_create");
  if (!qaas::sampling) return create(thread, attributes, routine, argument);
  auto* start = static_cast<qaas::ThreadStart*>(std::malloc(sizeof(qaas::ThreadStart)));
  if (start == nullptr) return EAGAIN;
  *start = {routine, argument};
  const int error = create(thread, attributes, qaas::RunThread, start);
  if (error != 0) std::free(start);
  return error;
}

// The next library may get the same addresses.
int dlclose(void* handle) noexcept {
  const int result = qaas::Original<dlclose>("dlclose")(handle);
  qaas::ForgetMappings();
  return result;
}
}
// NOLINTEND(readability-identifier-naming)
