#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "common/rpc/channel.h"

namespace qaas {

// Agents of one CPU each that speak the real protocol, each over its own connection, and do no
// work.
class Crowd {
 public:
  // They take no task until Begin.
  Crowd(const Access& access, int size);
  ~Crowd();

  // They keep a variant's build unanswered once so many campaigns have come to their variants.
  void Begin(std::size_t campaigns);
  void Hold(bool holding);
  // While holding.
  void AnswerOne();
  // Those whose connection has ended dial again, and all send a heartbeat if one is due.
  void Tend();

  int connected() const { return connected_; }
  std::size_t acknowledged() const { return acknowledged_; }
  bool holding() const { return holding_; }

 private:
  class Member;
  void SawVariant(const std::string& campaign);

  const Access access_;
  std::vector<std::unique_ptr<Member>> members_;
  std::atomic<int> connected_ = 0;
  std::atomic<std::size_t> acknowledged_ = 0;
  std::atomic<bool> begun_ = false;
  std::atomic<bool> holding_ = false;
  std::mutex mutex_;
  std::size_t awaited_campaigns_ = 0;
  std::set<std::string> campaigns_;
};

}  // namespace qaas
