#include "controller/service/gate.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/blobs/digest.h"
#include "common/daemon/log.h"
#include "common/names.h"
#include "common/refusal.h"

namespace qaas {
namespace {

using Kind = Refusal::Kind;
using Role = Caller::Role;
using std::chrono::steady_clock;

constexpr int kAgentTransfersAtOnce = 64;
constexpr int kBriefCallsAtOnce = 16;
constexpr int kAgentLinesAtOnce = 20'000;
constexpr double kBurstSeconds = 5;

std::string NameOf(Role role) {
  return role == Role::kAdmin ? "the admin's" : role == Role::kUser ? "a user's" : "an agent's";
}

}  // namespace

void Gate::SetTokens(std::map<std::string, Caller> by_digest) {
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(by_digest);
}

Gate::Pass Gate::Admit(const std::string& token, Roles roles, bool brief) {
  if (!needs_tokens_) {
    const Role role = *roles.begin();
    return {{role, role == Role::kAgent ? "" : std::string(kAdminName)}};
  }
  const std::lock_guard lock(mutex_);
  try {
    return AdmitOrThrow(token, roles, brief);
  } catch (const Refusal& refusal) {
    ++refused_;
    // Or a stranger could fill the disk with it.
    if (const auto now = steady_clock::now(); now - logged_ > std::chrono::seconds(1)) {
      logged_ = now;
      const auto known = tokens_.find(DigestOf(token));
      Log(Severity::kWarning, "request_refused",
          {{"user", known == tokens_.end() ? "" : known->second.user},
           {"cause", token.empty() ? "no token" : refusal.what()}});
    }
    throw;
  }
}

Gate::Pass Gate::AdmitOrThrow(const std::string& token, Roles roles, bool brief) {
  if (token.empty()) {
    throw Refusal(Kind::kUnknownToken,
                  "this is a shared controller, which needs a token; give --access FILE");
  }
  const auto known = tokens_.find(DigestOf(token));
  if (known == tokens_.end()) {
    throw Refusal(Kind::kUnknownToken,
                  "the controller does not know this token; it may have been revoked");
  }
  const Caller& caller = known->second;
  if (std::ranges::count(roles, caller.role) == 0) {
    throw Refusal(Kind::kForbidden, fmt::format("this takes {} access file, and that is {}",
                                                NameOf(*std::rbegin(roles)), NameOf(caller.role)));
  }

  const bool agent = caller.role == Role::kAgent;
  Allowance& allowance = allowances_[{caller.user, agent}];
  // Transfers are not counted, since a task cannot go on without them.
  if (!agent || (!brief && !caller.user.empty())) Spend(allowance, caller.user);
  const int most_brief = caller.user.empty() ? kAgentTransfersAtOnce : kBriefCallsAtOnce;
  const int most_open = agent ? kAgentLinesAtOnce : limits_.at_once;
  if (allowance.open >= most_open || (brief && allowance.brief >= most_brief)) {
    throw Refusal(Kind::kTooFast,
                  fmt::format("the limit of {} requests at once is reached",
                              allowance.open >= most_open ? most_open : most_brief));
  }
  ++allowance.open;
  allowance.brief += int(brief);
  return {caller, known->first, std::shared_ptr<void>(&allowance, [this, brief](Allowance* held) {
            const std::lock_guard lock(mutex_);
            --held->open;
            held->brief -= int(brief);
          })};
}

void Gate::Spend(Allowance& allowance, const std::string& user) const {
  const steady_clock::time_point now = steady_clock::now();
  const std::chrono::duration<double> passed = now - std::exchange(allowance.since, now);
  allowance.spent = std::max(0.0, allowance.spent - passed.count() * limits_.per_second);
  if (allowance.spent + 1 > kBurstSeconds * limits_.per_second) {
    throw Refusal(Kind::kTooFast, fmt::format("{} is over the limit of {} requests a second", user,
                                              limits_.per_second));
  }
  ++allowance.spent;
}

void Gate::CheckStillValid(const Pass& pass) const {
  const std::lock_guard lock(mutex_);
  if (needs_tokens_ && !tokens_.contains(pass.token_digest))
    throw Refusal(Kind::kUnknownToken, "your token has been revoked");
}

std::uint64_t Gate::refused() const {
  const std::lock_guard lock(mutex_);
  return refused_;
}

}  // namespace qaas
