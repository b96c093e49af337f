#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <functional>

#include "tests/unit/analyze/subject.h"

namespace qaas {
namespace {

// Of a place in this process, without the system's debug files.
std::string NameOfOwnCode(std::uintptr_t address) {
  Dl_info library;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  EXPECT_NE(dladdr(reinterpret_cast<void*>(address), &library), 0);
  // glibc's code is as far into the file as into the mapping.
  const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(library.dli_fbase);
  return Sightings(SubjectTree().Analyze(library.dli_fname, {offset})).front().function.name();
}

sigjmp_buf after_fault;
volatile std::uintptr_t fault_address;

void OnFault(int, siginfo_t*, void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  fault_address = registers.gregs[REG_RIP];
#else
  fault_address = registers.pc;
#endif
  siglongjmp(after_fault, 1);
}

// A fault stops a function in the very loop that it uses for a size, with no timer involved.
std::uintptr_t FaultingInstruction(const std::function<void()>& action) {
  struct sigaction handler{};
  struct sigaction before{};
  handler.sa_sigaction = OnFault;
  handler.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &handler, &before);
  fault_address = 0;
  if (sigsetjmp(after_fault, 1) == 0) action();
  sigaction(SIGSEGV, &before, nullptr);
  return fault_address;
}

TEST(Libc, HasNamedStringFunctionsAtEverySizeThoughStripped) {
  constexpr std::size_t kLargest = 512 << 20;
  char* const area = static_cast<char*>(
      mmap(nullptr, 2 * kLargest, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ASSERT_NE(area, MAP_FAILED);
  const std::size_t page = getpagesize();
  for (const std::size_t size : {std::size_t{8}, std::size_t{300}, 16 * page, kLargest}) {
    char* const other = area + kLargest;
    // With both ends in order, the fault comes from the main loop.
    for (char* const end : {area, other, area + size - page, other + size - page}) {
      if (size <= page) break;
      ASSERT_EQ(mprotect(end, page, PROT_READ | PROT_WRITE), 0);
      std::memset(end, 'x', page);
    }
    volatile std::size_t result = 0;
    const auto name = [](const std::function<void()>& action) {
      return NameOfOwnCode(FaultingInstruction(action));
    };
    const auto copy = testing::ContainsRegex("memcpy|memmove");
    EXPECT_THAT(name([&] { std::memcpy(other, area, size); }), copy) << size;
    EXPECT_THAT(name([&] { std::memmove(other, area, size); }), copy) << size;
    EXPECT_THAT(name([&] { std::memset(area, 'x', size); }), HasSubstr("memset")) << size;
    EXPECT_THAT(name([&] { result = std::memcmp(area, other, size); }), HasSubstr("memcmp"));
    EXPECT_THAT(name([&] { result = std::strlen(area); }), HasSubstr("strlen")) << size;
  }
  munmap(area, 2 * kLargest);
}

TEST(Libc, HasTheNamesThatUsersKnow) {
  void* const libm = dlopen("libm.so.6", RTLD_LAZY);
  for (const char* name :
       {"malloc", "free", "printf", "read", "pthread_mutex_lock", "sin", "expf"}) {
    EXPECT_EQ(NameOfOwnCode(reinterpret_cast<std::uintptr_t>(dlsym(libm, name))), name);
  }
  if (void* const exp = dlvsym(libm, "__exp_finite", "GLIBC_2.15")) {
    EXPECT_EQ(NameOfOwnCode(reinterpret_cast<std::uintptr_t>(exp)), "exp");
  }
}

}  // namespace
}  // namespace qaas
