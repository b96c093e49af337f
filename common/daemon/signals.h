#pragma once

#include <csignal>
#include <initializer_list>

namespace qaas {

// Signals that arrive as values. Make it before any thread starts, so that all of them block these.
class SignalQueue {
 public:
  SignalQueue(std::initializer_list<int> signals) {
    sigemptyset(&set_);
    for (const int signal : signals) sigaddset(&set_, signal);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
  }

  int Next() const {
    int signal = 0;
    sigwait(&set_, &signal);
    return signal;
  }

 private:
  sigset_t set_{};
};

}  // namespace qaas
