#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "controller/coordinate/policy.h"
#include "controller/store/store.h"
#include "proto/queue.pb.h"
#include "toolchain/families.h"

namespace qaas {

// What all parts of the coordinator share. Whoever drives it sets the clocks and commits the store.
struct Situation {
  Store& store;
  const Families& families;
  const Policy& policy;
  // Stands still while the controller does, so that a pause ends no lease.
  double now = 0;
  std::int64_t unix_seconds = 0;
  // How long the oldest message of an agent has been waiting to be heard.
  double backlog_seconds = 0;
  std::uint64_t free_disk_bytes = UINT64_MAX;
  // Why the store takes no writes.
  std::string store_failure;
  pb::Counters counters;
  // Nobody hears of anything before it is stored. These are dropped if the commit fails.
  std::vector<std::function<void()>> after_commit;
  // Instead these happen, so that no call is left open with nobody to answer it.
  std::vector<std::function<void(const std::exception_ptr&)>> after_failure;

  // Told of all tokens, once a change to them is stored.
  std::function<void(const std::map<std::string, Caller>&)> on_tokens;

  void PublishTokens() {
    if (on_tokens)
      after_commit.emplace_back([this, tokens = store.users.Tokens()] { on_tokens(tokens); });
  }
  // `last_word` comes before.
  template <typename Call>
  void CloseLater(const Call& call, const std::exception_ptr& why,
                  const std::function<void()>& last_word = nullptr) {
    if (last_word) after_commit.push_back(last_word);
    after_commit.emplace_back([call, why] { call->Close(why); });
    CloseOnFailure(call);
  }
  template <typename Call>
  void CloseOnFailure(const Call& call) {
    after_failure.emplace_back([call](const std::exception_ptr& failure) { call->Close(failure); });
  }

  // Why no task starts. Empty if all is well.
  std::string Trouble() const {
    if (!store_failure.empty()) return store_failure;
    if (free_disk_bytes >= policy.reserve_bytes) return "";
    return "the controller's disk is nearly full, with " + FormatSize(free_disk_bytes) +
           " free and a `reserve` of " + FormatSize(policy.reserve_bytes);
  }
};

}  // namespace qaas
