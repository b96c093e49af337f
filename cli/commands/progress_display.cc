#include "cli/commands/progress_display.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include "cli/commands/output.h"

namespace qaas {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

template <typename Duration>
double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

std::string Roughly(double seconds) {
  if (seconds < 90) return fmt::format("{} s", std::max(5L, 5 * std::lround(seconds / 5)));
  if (seconds < 5400) return fmt::format("{} min", std::lround(seconds / 60));
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

ProgressDisplay::ProgressDisplay() : live_(TerminalAt(STDERR_FILENO).columns > 0) {}

ProgressDisplay::~ProgressDisplay() {
  if (live_) std::cerr << kClearLine << std::flush;
}

// The moment between two tasks is not worth a word.
bool ProgressDisplay::IsWaiting() const {
  return !event_.waiting().empty() && Clock::now() - waiting_since_ > std::chrono::seconds(2);
}

std::string ProgressDisplay::Line() const {
  const pb::Progress& progress = event_.progress();
  const auto elapsed = static_cast<long>(Seconds(Clock::now() - start_));
  std::string line = fmt::format("[{}:{:02}] ", elapsed / 60, elapsed % 60);
  if (IsWaiting()) return Printable(line + "waiting: " + event_.waiting());
  line += progress.phase();
  if (!progress.detail().empty()) line += ": " + progress.detail();
  if (progress.has_seconds_left()) {
    line += fmt::format("; about {} left",
                        Roughly(progress.seconds_left() - Seconds(Clock::now() - estimated_at_)));
  }
  if (live_ && !event_.working_on().empty()) line += " (" + Join(event_.working_on(), ", ") + ")";
  return Printable(line);
}

void ProgressDisplay::Show(const pb::CampaignEvent& event) {
  if (event.has_ending()) return;
  const bool new_phase = event.progress().phase() != event_.progress().phase();
  if (event.progress().seconds_left() != event_.progress().seconds_left())
    estimated_at_ = Clock::now();
  if (event_.waiting().empty()) waiting_since_ = Clock::now();
  event_ = event;
  if (new_phase) printed_at_ = {};
  Tick();
}

void ProgressDisplay::Tick() {
  if ((event_.progress().phase().empty() && !IsWaiting()) ||
      Clock::now() - printed_at_ < std::chrono::milliseconds(live_ ? 500 : 2000))
    return;
  const std::string news =
      IsWaiting() ? event_.waiting() : event_.progress().phase() + event_.progress().detail();
  if (live_) {
    const std::string line = ValidUtf8(Line().substr(0, TerminalAt(STDERR_FILENO).columns - 1));
    std::cerr << std::string(kClearLine) + line << std::flush;
  } else if (news != printed_) {
    std::cerr << Line() + "\n" << std::flush;
  } else {
    return;
  }
  printed_ = news;
  printed_at_ = Clock::now();
}

}  // namespace qaas
