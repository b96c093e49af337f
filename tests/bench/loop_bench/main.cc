// loop_bench: see the script `loops`.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "aggregator/stats/averages.h"
#include "common/shell.h"
#include "tests/bench/profilers.h"
#include "tests/bench/targets.h"

namespace qaas {
namespace {

using Times = std::map<std::string, double>;

void KeepBest(const fs::path& program, Times& best) {
  std::istringstream lines(OutputOf({program}));
  std::string kernel;
  for (double seconds = 0; lines >> kernel >> seconds;) {
    double& known = best.try_emplace(kernel, seconds).first->second;
    known = std::min(known, seconds);
  }
}

void EstimatedBesideMeasured(const Profilers& profilers) {
  constexpr int kRounds = 5;
  const TemporaryFolder folder;
  const auto build = [&](const std::string& flag) {
    fs::path program = folder.path() / flag.substr(1);
    Strings command = Split("gcc -O2 -g -ffast-math -march=native -fvect-cost-model=dynamic", ' ');
#ifdef __x86_64__
    command.emplace_back("-mprefer-vector-width=512");
#endif
    const fs::path source = fs::path(QAAS_SOURCE_DIR) / "tests/programs/l1_kernels.c";
    Append(command, Strings{flag, source, "-o", program, "-lm"});
    OutputOf(command);
    return program;
  };
  const fs::path scalar = build("-fno-tree-vectorize");
  const fs::path vector = build("-ftree-vectorize");
  Times before;
  Times after;
  for (int round = 0; round < kRounds; ++round) {
    KeepBest(scalar, before);
    KeepBest(vector, after);
  }
  const pb::Profile profile = profilers.ProfileOf(profilers.rights().front(), {scalar});
  std::vector<double> factors;
  for (const auto& [kernel, seconds] : before) {
    const auto loop = std::ranges::find(profile.loops(), kernel, &pb::Loop::function);
    if (loop == profile.loops().end()) throw std::runtime_error(kernel + " has no loop");
    const double estimated = loop->what_if().fully_vectorised();
    const double measured = seconds / after.at(kernel);
    Show("Fully vectorised, " + kernel,
         fmt::format("estimated {:.2f}, measured {:.2f}", estimated, measured), true);
    factors.push_back(std::max(estimated / measured, measured / estimated));
  }
  Show("  Apart by a factor of",
       fmt::format("{:.2f} in the median, {:.2f} at worst", Median(factors),
                   std::ranges::max(factors)),
       true);
}

double McaCycles(const pb::Loop& loop, const std::string& cpu) {
  constexpr int kIterations = 1000;
  const TemporaryFolder folder;
  std::string assembly;
  for (const pb::Loop::Instruction& instruction : loop.instructions()) {
    assembly += instruction.text() + "\n";
  }
  WriteFile(folder.path() / "loop.s", assembly);
  const std::string summary =
      OutputOf({"llvm-mca-19", "-mcpu=" + cpu, fmt::format("-iterations={}", kIterations),
                "-call-latency=1", "-all-views=false", "-summary-view", folder.path() / "loop.s"});
  const std::string_view label = "Total Cycles:";
  return std::stod(summary.substr(summary.find(label) + label.size())) / kIterations;
}

// For each hot innermost loop of a single path, its cycles over llvm-mca's.
std::vector<double> RatiosToMca(const pb::Profile& profile) {
  std::vector<double> ratios;
  for (const pb::Loop& loop : profile.loops()) {
    const bool innermost = loop.level() == pb::Loop::SINGLE || loop.level() == pb::Loop::INNERMOST;
    if (!innermost || loop.paths() != 1 || !loop.has_cycles() ||
        std::cmp_not_equal(loop.instructions_size(), loop.instruction_count())) {
      continue;
    }
    const double theirs = McaCycles(loop, profile.loop_summary().cpu().name());
    ratios.push_back(loop.cycles() / theirs);
    if (std::abs(ratios.back() - 1) <= 0.1) continue;
    Show(fmt::format("  {:.30} at {}", loop.function(), loop.address()),
         fmt::format("{:.2f} cycles, and for llvm-mca {:.2f}", loop.cycles(), theirs), true);
  }
  return ratios;
}

void ShowAgreement(const std::string& what, const std::vector<double>& ratios, double target) {
  if (ratios.empty()) return;
  const auto close = std::ranges::count_if(ratios, [](double r) { return std::abs(r - 1) <= 0.1; });
  Show(what, fmt::format("{} of {} loops", close, ratios.size()),
       double(close) >= target * double(ratios.size()));
}

void AnalysisCost(const Profilers& profilers, const Strings& command) {
  const double seconds = profilers.QaasAnalysisSeconds(profilers.rights().front(), command);
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  Show("  Analysis", FormatDuration(seconds), seconds < 10);
  Show("  Largest process so far", fmt::format("{} MiB", usage.ru_maxrss >> 10),
       usage.ru_maxrss < 1 << 20);
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  using namespace qaas;
  try {
    const Profilers profilers;
    EstimatedBesideMeasured(profilers);
    std::vector<double> all;
    for (int i = 1; i < argc; ++i) {
      const Strings command = ShellSplit(argv[i]);
      fmt::print("{}\n", fs::path(command.at(0)).filename().string());
      AnalysisCost(profilers, command);
      const std::vector<double> ratios =
          RatiosToMca(profilers.ProfileOf(profilers.rights().front(), command));
      ShowAgreement("  Within 10% of llvm-mca", ratios, 0);
      all.insert(all.end(), ratios.begin(), ratios.end());
    }
    ShowAgreement("Within 10% of llvm-mca, in all", all, 0.9);
    return AllTargetsMet() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "loop_bench: {}\n", error.what());
    return 2;
  }
}
