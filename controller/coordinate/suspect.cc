#include "controller/coordinate/suspect.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "common/errors.h"

namespace qaas {
namespace {

thread_local const std::string* suspect = nullptr;
int record = -1;

void OnCrash(int signal) {
  if (suspect != nullptr) {
    [[maybe_unused]] const ssize_t written = pwrite(record, suspect->data(), suspect->size(), 0);
  }
  raise(signal);
}

}  // namespace

Suspect::Suspect(const std::string& campaign)
    : campaign_(campaign), outer_(std::exchange(suspect, &campaign_)) {}

Suspect::~Suspect() { suspect = outer_; }

std::string WatchForCrashes(const fs::path& file) {
  const Descriptor opened = Open(file, O_RDWR | O_CREAT, 0600);
  std::string named = ReadAll(opened);
  record = fcntl(opened.get(), F_DUPFD_CLOEXEC, 0);
  if (ftruncate(record, 0) != 0) ThrowErrno("cannot write " + file.string());
  struct sigaction action{};
  action.sa_handler = OnCrash;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    sigaction(signal, &action, nullptr);
  return named;
}

}  // namespace qaas
