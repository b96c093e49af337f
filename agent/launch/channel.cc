#include "agent/launch/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "common/errors.h"

namespace qaas {
namespace {

// Descriptors travel only beside some data, here one byte.
struct Message {
  Message() = default;
  Message(const Message&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(HandedDescriptors))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

}  // namespace

Channel::Channel(int socket_type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, socket_type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    ThrowErrno("cannot make a socket");
  ours = Descriptor(ends[0]);
  theirs = Descriptor(ends[1]);
}

bool SendDescriptors(const Descriptor& channel, const HandedDescriptors& descriptors) {
  Message message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof descriptors);
  std::memcpy(CMSG_DATA(rights), descriptors.data(), sizeof descriptors);
  if (TEMP_FAILURE_RETRY(sendmsg(channel.get(), &message.header, MSG_NOSIGNAL)) > 0) return true;
  if (errno != EPIPE && errno != ECONNRESET) ThrowErrno("cannot pass descriptors on");
  return false;
}

std::vector<Descriptor> ReceiveDescriptors(const Descriptor& channel) {
  Message message;
  if (TEMP_FAILURE_RETRY(recvmsg(channel.get(), &message.header, MSG_CMSG_CLOEXEC)) < 0)
    ThrowErrno("cannot receive descriptors");
  if ((message.header.msg_flags & MSG_CTRUNC) != 0) throw std::runtime_error("too many open files");
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  if (rights == nullptr) return {};
  std::vector<int> numbers((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(numbers.data(), CMSG_DATA(rights), numbers.size() * sizeof(int));
  return std::vector<Descriptor>(numbers.begin(), numbers.end());
}

}  // namespace qaas
