// Who is calling, and whether they may call so often. For any thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "controller/store/user_records.h"

namespace qaas {

// For each user.
struct RequestLimits {
  double per_second = 100;
  int at_once = 256;
};

class Gate {
 public:
  using Roles = std::initializer_list<Caller::Role>;

  // Counts as an open call while any copy lives.
  struct Pass {
    Caller caller;
    std::string token_digest;
    std::shared_ptr<void> open;
  };

  // For a private controller, which only its owner can reach: any caller has the first role asked.
  Gate() = default;
  explicit Gate(const RequestLimits& limits) : limits_(limits), needs_tokens_(true) {}

  void SetTokens(std::map<std::string, Caller> by_digest);
  // These throw Refusal. A call that is `brief` keeps a thread, so few may be open.
  Pass Admit(const std::string& token, Roles roles, bool brief = true);
  void CheckStillValid(const Pass& pass) const;
  std::uint64_t refused() const;

 private:
  struct Allowance {
    double spent = 0;
    std::chrono::steady_clock::time_point since;
    int open = 0;
    int brief = 0;
  };

  Pass AdmitOrThrow(const std::string& token, Roles roles, bool brief);
  void Spend(Allowance& allowance, const std::string& user) const;

  RequestLimits limits_;
  bool needs_tokens_ = false;
  mutable std::mutex mutex_;
  std::map<std::string, Caller> tokens_;
  // By user, and whether it is for their agents.
  std::map<std::pair<std::string, bool>, Allowance> allowances_;
  std::uint64_t refused_ = 0;
  std::chrono::steady_clock::time_point logged_;
};

inline constexpr Gate::Roles kPeople = {Caller::Role::kAdmin, Caller::Role::kUser};

}  // namespace qaas
