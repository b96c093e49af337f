#include "agent/nodes/outposts.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "agent/launch/channel.h"
#include "agent/process/launch.h"
#include "common/errors.h"
#include "common/installation.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;

// A node may have large files to unpack.
constexpr auto kLongestSilence = 15min;

}  // namespace

Outposts::Outposts(const OwnJob& job, fs::path folder)
    : count_(job.node_count - 1), folder_(std::move(folder)) {
  // A socket, since a write to it need raise no signal once srun is gone.
  Channel ends(SOCK_STREAM);
  channel_ = std::move(ends.ours);
  Command command = OnOtherNodes(job, {HelperProgram("qaas-task"), "--outpost"});
  command.descriptors = {{0, ends.theirs.get()}, {1, ends.theirs.get()}, {2, complaints_.get()}};
  srun_.emplace(command);
}

Outposts::~Outposts() {
  shutdown(channel_.get(), SHUT_WR);
  try {
    if (!srun_->WaitFor(10s)) srun_->Signal(SIGTERM);
  } catch (const std::system_error&) {
    return;  // The task has ended all its descendants already.
  }
}

void Outposts::Fail(const std::string& otherwise) {
  srun_->WaitFor(2s);
  Rewind(complaints_);
  const std::string words = Join(Split(LastLines(ReadSome(complaints_), 4), '\n'), "; ");
  throw Cancelled("cannot use the job's other nodes: " + (words.empty() ? otherwise : words));
}

void Outposts::Await(short events) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestSilence;
  for (pollfd ready{.fd = channel_.get(), .events = events}; poll(&ready, 1, 250) <= 0;) {
    ThrowIfCancelled();
    if (std::chrono::steady_clock::now() > deadline) Fail("one does not answer");
  }
  ThrowIfCancelled();
}

std::vector<Arrived> Outposts::Ask(const pb::OutpostOrder& order, const fs::path& file) {
  WriteOrder(order, file, [&](std::string_view bytes) {
    while (!bytes.empty()) {
      Await(POLLOUT);
      const ssize_t sent =
          send(channel_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno != EAGAIN) Fail("srun has ended");
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  });
  arrivals_.emplace(folder_);
  AnswerReader reader(count_, arrivals_->path());
  for (std::array<char, 1 << 16> bytes{}; !reader.complete();) {
    Await(POLLIN);
    const ssize_t count = read(channel_.get(), bytes.data(), bytes.size());
    if (count <= 0) Fail("srun has ended");
    reader.Feed({bytes.data(), std::size_t(count)});
  }
  return reader.answers();
}

}  // namespace qaas
