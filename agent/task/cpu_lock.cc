#include "agent/task/cpu_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/errors.h"
#include "common/installation.h"

namespace qaas {
namespace {

// Byte N of the file stands for CPU N.
void LockBytes(const Descriptor& file, const std::vector<int>& cpus, short type) {
  for (const int cpu : cpus) {
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = cpu, .l_len = 1};
    if (TEMP_FAILURE_RETRY(fcntl(file.get(), F_OFD_SETLKW, &range)) != 0)
      ThrowErrno("cannot lock a CPU");
  }
}

}  // namespace

Descriptor LockCpus(const std::vector<int>& cpus, CpuUse use) {
  // Whoever waits holds the turnstile, so a stream of builds cannot starve a round.
  const Descriptor turnstile = Open(RuntimeFolder() / "cpus.turnstile", O_RDWR | O_CREAT, 0600);
  LockBytes(turnstile, cpus, F_WRLCK);
  Descriptor lock = Open(RuntimeFolder() / "cpus.lock", O_RDWR | O_CREAT, 0600);
  LockBytes(lock, cpus, use == CpuUse::kAlone ? F_WRLCK : F_RDLCK);
  return lock;
}

}  // namespace qaas
