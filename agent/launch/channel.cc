#include "agent/launch/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "agent/launch/protocol.h"
#include "common/errors.h"

namespace qaas {
namespace {

// Descriptors travel only beside some data, here one byte.
struct Message {
  Message() = default;
  Message(const Message&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kMostHanded * sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

}  // namespace

Channel::Channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    ThrowErrno("cannot create a channel");
  sender = Descriptor(ends[0]);
  receiver = Descriptor(ends[1]);
}

bool SendDescriptors(const Descriptor& channel, const std::vector<int>& descriptors) {
  if (descriptors.size() > kMostHanded) throw std::length_error("too many descriptors");
  const std::size_t bytes = descriptors.size() * sizeof(int);
  Message message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(bytes);
  std::memcpy(CMSG_DATA(rights), descriptors.data(), bytes);
  message.header.msg_controllen = CMSG_SPACE(bytes);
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
