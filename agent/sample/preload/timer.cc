// libqaas-timer.so: gives each thread of a program a timer on its own CPU time, whose signal
// reports where the thread is. It uses nothing but libc.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "agent/sample/preload/report.h"

namespace qaas {
namespace {

using Kind = TimerMessage::Kind;

// Rarely used, and ignored by default: it cannot kill a program that resets its handlers.
constexpr int kSignal = SIGURG;

bool sampling = false;
pthread_once_t started = PTHREAD_ONCE_INIT;
pthread_key_t thread_end;
pid_t own_pid = 0;
[[gnu::tls_model("initial-exec")]] thread_local int thread_timer = -1;

template <auto& Function>
auto Original(const char* name) {
  static constinit decltype(&Function) original = nullptr;
  if (original == nullptr) original = reinterpret_cast<decltype(original)>(dlsym(RTLD_NEXT, name));
  return original;
}

int SetMask(int how, const sigset_t* signals, sigset_t* before) {
  return Original<pthread_sigmask>("pthread_sigmask")(how, signals, before);
}

std::uint64_t AddressIn(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

void OnTick(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER || thread_timer < 0) return;
  const int interrupted_errno = errno;
  const std::uint64_t address = AddressIn(*static_cast<ucontext_t*>(context));
  if (!IsInToldMapping(address)) TellMappings();
  Tell(Kind::kSample, address);
  errno = interrupted_errno;
}

void TellWithName(Kind kind, std::uint64_t value = 0) {
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  Tell(kind, value, name.data());
}

void StartTimer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSignal;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread_timer) != 0) {
    thread_timer = -1;
    return;
  }
  // The kernel looks at it only on its own tick, so the launcher weighs each sample.
  const timespec period{.tv_nsec = 1'000'000};
  const itimerspec schedule{period, period};
  syscall(SYS_timer_settime, thread_timer, 0, &schedule, nullptr);
  pthread_setspecific(thread_end, &thread_end);
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, kSignal);
  SetMask(SIG_UNBLOCK, &ours, nullptr);
}

void OnThreadEnd(void* /*unused*/) {
  syscall(SYS_timer_delete, std::exchange(thread_timer, -1));
  TellWithName(Kind::kThreadEnd);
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
  struct sigaction action{};
  action.sa_sigaction = OnTick;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(kSignal, &action, nullptr);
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

// Workers often block every signal.
int pthread_sigmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  if (!qaas::sampling || signals == nullptr || how == SIG_UNBLOCK) {
    return qaas::SetMask(how, signals, before);
  }
  sigset_t others = *signals;
  sigdelset(&others, qaas::kSignal);
  return qaas::SetMask(how, &others, before);
}

int sigprocmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  const int error = pthread_sigmask(how, signals, before);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

// The next library may get the same addresses.
int dlclose(void* handle) noexcept {
  const int result = qaas::Original<dlclose>("dlclose")(handle);
  qaas::ForgetMappings();
  return result;
}
}
// NOLINTEND(readability-identifier-naming)
