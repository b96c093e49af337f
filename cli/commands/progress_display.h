#pragma once

#include <chrono>
#include <string>

#include "proto/queue.pb.h"

namespace qaas {

// On standard error: one live line on a terminal, plain lines elsewhere.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void Show(const pb::CampaignEvent& event);
  // Keeps the clocks moving.
  void Tick();

 private:
  using Clock = std::chrono::steady_clock;

  bool IsWaiting() const;
  std::string Line() const;

  bool live_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point estimated_at_;
  Clock::time_point printed_at_;
  Clock::time_point waiting_since_;
  pb::CampaignEvent event_;
  std::string printed_;
};

}  // namespace qaas
