#include "agent/process/output_pipes.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/errors.h"

namespace qaas {
namespace {

using std::chrono::nanoseconds;

// A sudden flood waits for one nap at most.
constexpr nanoseconds kFirstNap = std::chrono::microseconds(250);
constexpr nanoseconds kLongestNap = std::chrono::milliseconds(4);

}  // namespace

OutputPipes::OutputPipes(bool merge_streams, Sink sink)
    : pipes_(merge_streams ? 1 : 2),
      sink_(std::move(sink)),
      buffer_(std::make_unique_for_overwrite<Buffer>()),
      smallest_capacity_(kPipeBytes) {
  for (const Pipe& pipe : pipes_) {
    const int end = pipe.read_end.get();
    fcntl(end, F_SETFL, O_NONBLOCK);
    // A user who has many pipes already is refused, and the naps are shorter for it.
    fcntl(end, F_SETPIPE_SZ, kPipeBytes);
    smallest_capacity_ = std::min<std::size_t>(smallest_capacity_, fcntl(end, F_GETPIPE_SZ));
  }
}

int OutputPipes::WriteEnd(Stream stream) const {
  return (stream == Stream::kStdout ? pipes_.front() : pipes_.back()).write_end.get();
}

void OutputPipes::Wait(std::vector<pollfd>& others, nanoseconds longest) const {
  std::vector<pollfd> watched = others;
  if (nap_ == nanoseconds::zero()) {
    for (const Pipe& pipe : pipes_)
      watched.push_back({.fd = pipe.read_end.get(), .events = POLLIN});
  } else {
    longest = std::min(longest, nap_);
  }
  const auto whole = std::chrono::floor<std::chrono::seconds>(longest);
  const timespec patience{.tv_sec = whole.count(), .tv_nsec = (longest - whole).count()};
  if (ppoll(watched.data(), watched.size(), &patience, nullptr) < 0 && errno != EINTR) {
    ThrowErrno("cannot wait for output");
  }
  std::copy_n(watched.begin(), others.size(), others.begin());
}

bool OutputPipes::Drain() {
  const auto began = std::chrono::steady_clock::now();
  std::size_t most = 0;
  for (const Pipe& pipe : pipes_) {
    const ssize_t count = read(pipe.read_end.get(), buffer_->data(), buffer_->size());
    if (count <= 0) continue;
    most = std::max<std::size_t>(most, count);
    const Stream stream = &pipe == &pipes_.front() ? Stream::kStdout : Stream::kStderr;
    if (sink_) sink_(stream, std::string_view(buffer_->data(), count));
  }
  const nanoseconds filled_in = began - std::exchange(drained_at_, began);
  // When the pipe was half full we are falling behind, and read again as soon as there is more.
  if (most == 0 || most >= smallest_capacity_ / 2) {
    nap_ = nanoseconds::zero();
    return most > 0;
  }
  const double quarters_filled = 4.0 * double(most) / double(smallest_capacity_);
  const nanoseconds longest = std::clamp(2 * nap_, kFirstNap, kLongestNap);
  nap_ = nanoseconds(static_cast<std::int64_t>(
      std::min(double(longest.count()), double(filled_in.count()) / quarters_filled)));
  return true;
}

}  // namespace qaas
