#include "agent/sample/timer_source.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "common/errors.h"
#include "common/installation.h"

namespace qaas {
namespace {

using Kind = TimerMessage::Kind;

// From "START-END r-xp OFFSET DEVICE INODE PATH".
Event::Mapped MappingOf(const std::string& line) {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t offset = 0;
  int path_at = 0;
  if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %n", &start, &end,
                  &offset, &path_at) != 3) {
    return {};
  }
  return {RunAddress{start}, end - start, offset, line.substr(path_at)};
}

void Decode(const TimerMessage& message, const std::string& text, Events& events) {
  const auto add = [&](auto what) {
    events.push_back({Nanos(message.time), message.pid, message.tid, message.cpu, std::move(what)});
  };
  const auto tick = [&](std::uint64_t address) {
    add(Event::Ticked{RunAddress{address}, Nanos(message.user), Nanos(message.kernel),
                      message.sleeps});
  };
  if (message.lost > 0) add(Event::Lost{message.lost});
  if (message.kind == Kind::kSample) return tick(message.value);
  if (message.kind == Kind::kMapping) return add(MappingOf(text));
  if (message.kind == Kind::kFork) add(Event::Forked{static_cast<std::uint32_t>(message.value)});
  add(Event::Named{text, message.kind == Kind::kExec});
  tick(0);
  if (message.kind == Kind::kThreadEnd) add(Event::Exited{});
}

}  // namespace

TimerSource::TimerSource(Environment& environment) : folder_(RuntimeFolder()) {
  const fs::path fifo = folder_.path() / "samples";
  if (mkfifo(fifo.c_str(), 0600) != 0) ThrowErrno("cannot make a pipe for the samples");
  fifo_ = Open(fifo, O_RDWR | O_NONBLOCK);
  fcntl(fifo_.get(), F_SETPIPE_SZ, 1 << 20);
  capacity_ = fcntl(fifo_.get(), F_GETPIPE_SZ);
  fs::path library = fs::canonical(HelperProgram(kTimerLibrary));
  // LD_PRELOAD cannot hold such a path.
  if (library.string().find_first_of(" :") != std::string::npos) {
    fs::create_symlink(library, folder_.path() / kTimerLibrary);
    library = folder_.path() / kTimerLibrary;
  }
  std::string& preloads = environment["LD_PRELOAD"];
  preloads += (preloads.empty() ? "" : ":") + library.string();
  environment[kTimerFifoVariable] = fifo;
  // Or a program that was built with AddressSanitizer refuses to start.
  PrependPath(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

Nanos TimerSource::Interval() const { return std::chrono::milliseconds(25); }

void TimerSource::Read(Nanos now, Events& events) {
  // A process that crashes says no goodbye. Found before the read, it has no message to come.
  std::vector<std::uint32_t> gone;
  for (const auto& [pid, moment] : last_heard_) {
    if (kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH) gone.push_back(pid);
  }
  ReadMessages(now, events);
  for (const std::uint32_t pid : gone) {
    events.push_back(
        {.time = last_heard_.extract(pid).mapped(), .pid = pid, .what = Event::Exited{true}});
  }
}

void TimerSource::ReadMessages(Nanos now, Events& events) {
  int waiting = 0;
  ioctl(fifo_.get(), FIONREAD, &waiting);
  if (waiting == 0) return;
  const std::string bytes = ReadSome(fifo_, waiting);
  if (bytes.size() > capacity_ - capacity_ / 8)
    events.push_back({.time = now, .what = Event::Lost{}});
  TimerMessage message;
  for (std::size_t at = 0; at + sizeof message <= bytes.size(); at += message.text_bytes) {
    std::memcpy(&message, bytes.data() + at, sizeof message);
    at += sizeof message;
    Decode(message, bytes.substr(at, message.text_bytes), events);
    last_heard_[message.pid] = std::max(last_heard_[message.pid], Nanos(message.time));
  }
}

}  // namespace qaas
