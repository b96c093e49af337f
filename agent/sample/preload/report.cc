#include "agent/sample/preload/report.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace qaas {
namespace {

// A copy, since a program may overwrite its environment.
std::array<char, 256> fifo_path{};
std::atomic<std::uint32_t> lost = 0;

struct Range {
  std::atomic<std::uint64_t> start;
  std::atomic<std::uint64_t> end;
};
std::array<Range, 4096> told{};
std::atomic<std::size_t> told_count = 0;

std::int64_t Nanoseconds(timeval time) { return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000; }

// By system calls: libc's wrappers are points at which a thread can be cancelled.
long OpenRaw(const char* path, int flags) {
  return syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
}

void TellIfNewCode(std::string_view line) {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  const char* const last = line.end();
  const char* at = std::from_chars(line.begin(), last, start, 16).ptr;
  if (at == last) return;
  at = std::from_chars(at + 1, last, end, 16).ptr;
  const bool is_code = last - at > 3 && at[3] == 'x';
  if (!is_code || (IsInToldMapping(start) && IsInToldMapping(end - 1))) return;
  if (!Tell(TimerMessage::Kind::kMapping, 0, line)) return;
  // The oldest give way, and are told again when they are needed.
  Range& range = told[told_count++ % told.size()];
  range.end = 0;
  range.start = start;
  range.end = end;
}

}  // namespace

bool FindLauncher() {
  const char* path = std::getenv(kTimerFifoVariable);
  if (path == nullptr || std::strlen(path) >= fifo_path.size()) return false;
  std::copy_n(path, std::strlen(path), fifo_path.begin());
  return true;
}

bool Tell(TimerMessage::Kind kind, std::uint64_t value, std::string_view text) {
  timespec now{};
  // Brings the thread's accounts up to date, which getrusage may leave a tick behind.
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  clock_gettime(CLOCK_MONOTONIC, &now);
  TimerMessage message{.kind = kind,
                       .text_bytes = static_cast<std::uint32_t>(text.size()),
                       .pid = static_cast<std::uint32_t>(getpid()),
                       .tid = static_cast<std::uint32_t>(syscall(SYS_gettid)),
                       .cpu = static_cast<std::uint32_t>(std::max(0, sched_getcpu())),
                       .lost = lost.exchange(0),
                       .sleeps = static_cast<std::uint64_t>(usage.ru_nvcsw),
                       .value = value,
                       .time = now.tv_sec * 1'000'000'000 + now.tv_nsec,
                       .user = Nanoseconds(usage.ru_utime),
                       .kernel = Nanoseconds(usage.ru_stime)};
  const std::array<iovec, 2> parts{
      {{&message, sizeof message}, {const_cast<char*>(text.data()), text.size()}}};
  // Opened each time, since a program may close any descriptor and use its number for a file. And
  // for reading too, so that no SIGPIPE can come of it.
  const long fifo = OpenRaw(fifo_path.data(), O_RDWR | O_NONBLOCK);
  const bool sent = fifo >= 0 && syscall(SYS_writev, fifo, parts.data(), parts.size()) > 0;
  if (fifo >= 0) syscall(SYS_close, fifo);
  if (!sent) lost += message.lost + 1;
  return sent;
}

void TellMappings() {
  const long maps = OpenRaw("/proc/thread-self/maps", O_RDONLY);
  if (maps < 0) return;
  // Small, since the program may have set a signal stack of its own. A longer line loses its end.
  std::array<char, 512> chunk;
  std::array<char, 1024> line;
  static_assert(sizeof line + sizeof(TimerMessage) <= PIPE_BUF);
  std::size_t length = 0;
  for (long got = 0; (got = syscall(SYS_read, maps, chunk.data(), chunk.size())) > 0;) {
    for (const char c : std::string_view(chunk.data(), got)) {
      if (c == '\n') {
        TellIfNewCode({line.data(), length});
        length = 0;
      } else if (length < line.size()) {
        line[length++] = c;
      }
    }
  }
  syscall(SYS_close, maps);
}

bool IsInToldMapping(std::uint64_t address) {
  return std::any_of(
      told.begin(), told.begin() + std::min(told_count.load(), told.size()),
      [&](const Range& range) { return range.start <= address && address < range.end; });
}

void ForgetMappings() {
  for (std::size_t i = std::min(told_count.exchange(0), told.size()); i-- > 0;) told[i].end = 0;
}

}  // namespace qaas
