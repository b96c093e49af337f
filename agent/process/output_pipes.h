#pragma once

#include <poll.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "agent/process/launch.h"
#include "common/files.h"
#include "common/pipe.h"

namespace qaas {

// Carries a program's output at little cost to it. A write to a pipe whose reader waits must wake
// that reader, so while output flows we nap instead, for about as long as a quarter of a pipe takes
// to fill.
class OutputPipes {
 public:
  using Sink = std::function<void(Stream, std::string_view)>;

  OutputPipes(bool merge_streams, Sink sink);

  int WriteEnd(Stream stream) const;
  // Waits until it is time to Drain, one of `others` is ready, or `longest` has passed.
  void Wait(std::vector<pollfd>& others, std::chrono::nanoseconds longest) const;
  // Passes on what the pipes hold now. False if that was nothing.
  bool Drain();

 private:
  // The most that an ordinary user may ask for.
  static constexpr int kPipeBytes = 1 << 20;
  using Buffer = std::array<char, kPipeBytes>;

  // We keep the write ends too: the launcher says when the output is over.
  std::vector<Pipe> pipes_;
  Sink sink_;
  // Not cleared, since most runs print little.
  std::unique_ptr<Buffer> buffer_;
  std::size_t smallest_capacity_;
  std::chrono::steady_clock::time_point drained_at_ = std::chrono::steady_clock::now();
  // Zero while the program is silent.
  std::chrono::nanoseconds nap_{0};
};

}  // namespace qaas
