#include "common/pipe.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "common/errors.h"

namespace qaas {

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot create a pipe");
  read_end = Descriptor(ends[0]);
  write_end = Descriptor(ends[1]);
}

}  // namespace qaas
