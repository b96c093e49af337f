#pragma once

#include <functional>

#include "common/rpc/home.h"

namespace qaas {

// Serves the home, with an agent of its own, until the last client has left or a signal comes.
// The caller has claimed the home, and has started no thread.
void ServePrivately(const Home& home, const std::function<void()>& on_ready);

}  // namespace qaas
