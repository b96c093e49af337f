// profile_bench: see the script `profiles`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "aggregator/stats/averages.h"
#include "aggregator/stats/signed_rank.h"
#include "common/shell.h"
#include "tests/bench/long_run.h"
#include "tests/bench/profilers.h"
#include "tests/bench/targets.h"

namespace qaas {
namespace {

using Shares = std::map<std::string, double>;

void ShowWorstShare(const std::string& what, const Shares& differences) {
  const auto& [function, difference] = *std::ranges::max_element(
      differences, {}, [](const auto& entry) { return std::abs(entry.second); });
  Show(what, fmt::format("{:+.2f} points at worst, in {}", 100 * difference, function),
       std::abs(difference) <= 0.02);
}

void KnownShares(const Profilers& profilers) {
  const fs::path subject = profilers.Build("shares");
  for (const Rights& rights : profilers.rights()) {
    Shares found = profilers.Qaas(rights, {subject, "4000"}).shares;
    Shares differences = {{"half", 0.5}, {"three_tenths", 0.3}, {"fifth", 0.2}};
    for (auto& [function, share] : differences) share = found[function] - share;
    ShowWorstShare("Known shares, " + rights.title, differences);
  }
}

void SharesBesidePerf(const Profilers& profilers, const Rights& rights, const Strings& command) {
  constexpr int kRuns = 3;
  Shares differences;
  for (int run = 0; run < kRuns; ++run) {
    const auto [qaas, perf] = profilers.QaasUnderPerf(rights, command);
    for (const auto& [function, share] : qaas.program_shares)
      differences[function] += share / kRuns;
    for (const auto& [function, share] : perf.program_shares)
      differences[function] -= share / kRuns;
  }
  ShowWorstShare("  Shares against perf's", differences);
}

void AnalysisBesidePerf(const Profilers& profilers, const Rights& rights, const Strings& command) {
  constexpr int kRuns = 3;
  std::vector<double> ours;
  std::vector<double> names;
  for (int run = 0; run < kRuns; ++run) {
    ours.push_back(profilers.QaasAnalysisSeconds(rights, command));
    profilers.PerfRecord(rights, command);
    names.push_back(profilers.PerfReportSeconds(rights, {}));
  }
  const auto show = [&](const std::string& what, double theirs) {
    Show("  Analysis over " + what,
         fmt::format("{:.2g} ({} and {})", Median(ours) / theirs, FormatDuration(Median(ours)),
                     FormatDuration(theirs)),
         Median(ours) <= theirs);
  };
  show("perf report", Median(names));
  show("perf report with lines", profilers.PerfReportSeconds(rights, {"--sort", "sym,srcline"}));
}

void BesidePerf(const Profilers& profilers, const Strings& command) {
  for (const Rights& rights : profilers.rights()) {
    fmt::print("{}, {}\n", fs::path(command.at(0)).filename().string(), rights.title);
    SharesBesidePerf(profilers, rights, command);
    AnalysisBesidePerf(profilers, rights, command);
  }
}

// All on one CPU, so that the reading of samples counts too.
void SlowDown(const Profilers& profilers) {
  constexpr int kRounds = 100;
  const Strings subject = {profilers.Build("steady")};
  const auto pinned = [](Rights rights) {
    for (Strings* words : {&rights.for_qaas, &rights.for_perf})
      Append(*words, Strings{"taskset", "-c", "0"});
    return rights;
  };
  struct Entrant {
    std::string title;
    std::function<std::string()> run;
    std::vector<double> logarithms;
  };
  std::vector<Entrant> entrants = {
      {"", [&] { return OutputOf({"taskset", "-c", "0", subject[0]}); }},
      {"perf record",
       [&] { return profilers.PerfRecord(pinned(profilers.rights()[0]), subject); }}};
  for (const Rights& rights : profilers.rights()) {
    entrants.push_back(
        {rights.title, [&] { return profilers.Qaas(pinned(rights), subject).output; }});
  }
  std::vector<Entrant*> order;
  order.reserve(entrants.size());
  for (Entrant& entrant : entrants) order.push_back(&entrant);
  std::mt19937 random(1);
  for (int round = 0; round < kRounds; ++round) {
    std::ranges::shuffle(order, random);
    for (Entrant* entrant : order)
      entrant->logarithms.push_back(std::log(std::stod(entrant->run())));
  }
  for (std::size_t i = 1; i < entrants.size(); ++i) {
    std::vector<double> gaps;
    std::ranges::transform(entrants[i].logarithms, entrants[0].logarithms, std::back_inserter(gaps),
                           std::minus());
    const Shift shift = EstimateShift(gaps);
    Show("Slow-down, " + entrants[i].title,
         fmt::format("{:+.2f}% ({:+.2f} to {:+.2f})", 100 * std::expm1(shift.value),
                     100 * std::expm1(shift.interval->low), 100 * std::expm1(shift.interval->high)),
         i == 1 || std::expm1(shift.value) <= 0.02);
  }
}

void Memory() {
  for (const int minutes : {20, 60}) {
    const double mebibytes = MemoryForRun(std::chrono::minutes(minutes));
    Show(fmt::format("Memory, {} minutes of 192 threads", minutes),
         fmt::format("{:.0f} MiB", mebibytes), mebibytes < 256);
  }
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  try {
    const qaas::Profilers profilers;
    qaas::KnownShares(profilers);
    for (int i = 1; i < argc; ++i) qaas::BesidePerf(profilers, qaas::ShellSplit(argv[i]));
    qaas::SlowDown(profilers);
    qaas::Memory();
    return qaas::AllTargetsMet() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "profile_bench: {}\n", error.what());
    return 2;
  }
}
