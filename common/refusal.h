// The ways in which a controller says no, besides a plain UserError.
#pragma once

#include <stdexcept>
#include <string>

#include "common/errors.h"

namespace qaas {

// Asking again will not help, or with kTooFast not at once.
class Refusal : public UserError {
 public:
  enum class Kind { kUnknownToken, kForbidden, kOverLimit, kTooFast, kOtherVersion };

  Refusal(Kind kind, const std::string& message) : UserError(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// The controller is out of reach, or cannot serve for now. Asking again may help.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A stored file is gone, or no longer has its digest.
class BlobLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace qaas
