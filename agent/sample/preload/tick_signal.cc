#include "agent/sample/preload/tick_signal.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cerrno>
#include <utility>

#include "agent/sample/preload/original.h"

namespace qaas {
namespace {

// The program's other handlers may come to use it too. Untouched pages cost nothing.
constexpr std::size_t kStackBytes = 256 << 10;

void (*tick_handler)(std::uint64_t) = nullptr;
// What the program believes to be set for the signal.
struct sigaction programs_action{};
[[gnu::tls_model("initial-exec")]] thread_local void* thread_stack = nullptr;

int SetAction(int signal, const struct sigaction* action, struct sigaction* before) {
  return Original<sigaction>("sigaction")(signal, action, before);
}

int SetMask(int how, const sigset_t* signals, sigset_t* before) {
  return Original<pthread_sigmask>("pthread_sigmask")(how, signals, before);
}

bool IsOurs(int signal) { return signal == kTickSignal && tick_handler != nullptr; }

std::uint64_t AddressIn(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

void OnSignal(int signal, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == TickMark().sival_ptr) {
    const int interrupted_errno = errno;
    tick_handler(AddressIn(*static_cast<ucontext_t*>(context)));
    errno = interrupted_errno;
    return;
  }
  const struct sigaction action = programs_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

sighandler_t SwapHandler(sighandler_t handler) {
  struct sigaction action{};
  action.sa_handler = handler;
  return std::exchange(programs_action, action).sa_handler;
}

}  // namespace

sigval TickMark() { return {.sival_ptr = &programs_action}; }

void CatchTicks(void (*on_tick)(std::uint64_t)) {
  tick_handler = on_tick;
  struct sigaction action{};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // Or a handler that jumps away could leave ours half done.
  sigfillset(&action.sa_mask);
  SetAction(kTickSignal, &action, &programs_action);
}

void PrepareThread() {
  stack_t current{};
  if (sigaltstack(nullptr, &current) == 0 && (current.ss_flags & SS_DISABLE) != 0) {
    void* memory =
        mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return;
    const stack_t ours{.ss_sp = thread_stack = memory, .ss_size = kStackBytes};
    sigaltstack(&ours, nullptr);
  }
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, kTickSignal);
  SetMask(SIG_UNBLOCK, &ticks, nullptr);
}

void ReleaseThread() {
  stack_t current{};
  if (thread_stack == nullptr || sigaltstack(nullptr, &current) != 0) return;
  const stack_t none{.ss_flags = SS_DISABLE};
  if (current.ss_sp == thread_stack && sigaltstack(&none, nullptr) != 0) return;
  munmap(std::exchange(thread_stack, nullptr), kStackBytes);
}

}  // namespace qaas

// NOLINTBEGIN(readability-identifier-naming): these stand in for libc's.
extern "C" {

int sigaction(int signal, const struct sigaction* action, struct sigaction* before) noexcept {
  if (!qaas::IsOurs(signal)) return qaas::SetAction(signal, action, before);
  const struct sigaction old = qaas::programs_action;
  if (action != nullptr) qaas::programs_action = *action;
  if (before != nullptr) *before = old;
  return 0;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  return qaas::IsOurs(number) ? qaas::SwapHandler(handler)
                              : qaas::Original<signal>("signal")(number, handler);
}

// What `signal` is under -std=c99.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return qaas::IsOurs(number) ? qaas::SwapHandler(handler)
                              : qaas::Original<__sysv_signal>("__sysv_signal")(number, handler);
}

// Workers often block every signal.
int pthread_sigmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  if (!qaas::IsOurs(qaas::kTickSignal) || signals == nullptr || how == SIG_UNBLOCK) {
    return qaas::SetMask(how, signals, before);
  }
  sigset_t others = *signals;
  sigdelset(&others, qaas::kTickSignal);
  return qaas::SetMask(how, &others, before);
}

int sigprocmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  const int error = pthread_sigmask(how, signals, before);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}
}
// NOLINTEND(readability-identifier-naming)
