// The system's gRPC is built without TSan, which so cannot see it hand a call from one thread to
// another. These stand in front of its locks and queues, and tell TSan the order that they impose.
#include <absl/synchronization/mutex.h>
#include <dlfcn.h>
#include <grpc/grpc.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
// Weak, for the programs that are built without TSan, which use no gRPC.
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);
// A call's end comes after all of its steps, by a counter inside the library.
extern "C" const char* __tsan_default_suppressions() { return "race:::CallOnDone\n"; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

// The library's own function of the caller's name.
template <typename Function>
[[gnu::noinline]] Function* Original() {
  Dl_info caller;
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

class Released {
 public:
  explicit Released(absl::Mutex* mutex) : mutex_(mutex) { __tsan_release(mutex_); }
  Released(const Released&) = delete;
  ~Released() { __tsan_acquire(mutex_); }

 private:
  absl::Mutex* mutex_;
};

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  static auto* const original = Original<decltype(grpc_call_start_batch)>();
  __tsan_release(tag);
  return original(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  static auto* const original = Original<decltype(grpc_completion_queue_next)>();
  const grpc_event event = original(cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

void absl::Mutex::Lock() {
  static auto* const original = Original<void(Mutex*)>();
  original(this);
  __tsan_acquire(this);
}

bool absl::Mutex::TryLock() {
  static auto* const original = Original<bool(Mutex*)>();
  const bool taken = original(this);
  if (taken) __tsan_acquire(this);
  return taken;
}

void absl::Mutex::Unlock() {
  static auto* const original = Original<void(Mutex*)>();
  __tsan_release(this);
  original(this);
}

void absl::CondVar::Wait(Mutex* mu) {
  static auto* const original = Original<void(CondVar*, Mutex*)>();
  const Released meanwhile(mu);
  original(this, mu);
}

bool absl::CondVar::WaitWithDeadline(Mutex* mu, Time deadline) {
  static auto* const original = Original<bool(CondVar*, Mutex*, Time)>();
  const Released meanwhile(mu);
  return original(this, mu, deadline);
}

bool absl::CondVar::WaitWithTimeout(Mutex* mu, Duration timeout) {
  static auto* const original = Original<bool(CondVar*, Mutex*, Duration)>();
  const Released meanwhile(mu);
  return original(this, mu, timeout);
}
