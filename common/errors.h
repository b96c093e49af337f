#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace qaas {

// A user's mistake. The message says what is wrong, where, and what to do. Exits 2.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void ThrowErrno(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

}  // namespace qaas
