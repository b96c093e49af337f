#include "aggregator/export/profile_wording.h"

#include <fmt/core.h>

#include <algorithm>

namespace qaas {
namespace {

constexpr int kMostFunctions = 15;
constexpr int kMostLoops = 5;
constexpr int kMostExplanations = 4;

std::string Percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string CategoriesText(const pb::Profile& profile) {
  std::vector<std::pair<double, std::string>> sorted;
  for (const auto& [name, share] : profile.categories()) {
    if (share >= 0.0005) sorted.emplace_back(-share, name);
  }
  std::ranges::sort(sorted);
  Strings parts;
  for (const auto& [negated, name] : sorted) parts.push_back(name + " " + Percent(-negated));
  return Join(parts, ", ");
}

// Empty where the loops have little to give.
std::string LoopPotentialsText(const pb::ProfileMetrics::Potentials& potentials) {
  constexpr double kLeastSpeedup = 1.05;
  Strings parts;
  for (const auto& [potential, change] :
       {std::pair(&potentials.fully_vectorised(), "fully vectorised"),
        std::pair(&potentials.fp_vectorised(), "with only their arithmetic vectorised"),
        std::pair(&potentials.no_scalar_integer(), "without scalar integer work")}) {
    if (potential->speedup() < kLeastSpeedup) continue;
    parts.push_back(fmt::format("{:.2f}× {}", potential->speedup(), change));
  }
  if (parts.empty()) return "";
  return " Upper bounds on the program's speed-up from them, which ignore memory: " +
         Join(parts, ", ") + ".";
}

std::string VectorsText(const pb::Loop& loop) {
  if (loop.level() == pb::Loop::IN_BETWEEN || loop.level() == pb::Loop::OUTERMOST) return "outer";
  if (!loop.has_vector_bits()) return "";
  return loop.vector_bits() == 0 ? "scalar" : fmt::format("{}-bit", loop.vector_bits());
}

template <typename Located>
std::string FileAndLine(const Located& code) {
  return code.file() + (code.has_line() ? fmt::format(":{}", code.line()) : "");
}

}  // namespace

bool IsLoneProfile(const pb::Report& report) {
  return report.variants().empty() && report.profiles_size() == 1;
}

Strings ProfileSentences(const pb::Profile& profile) {
  const pb::ProfileMetrics& metrics = profile.metrics();
  const pb::Sampling& sampling = profile.sampling();
  Strings sentences;
  if (metrics.has_cpu_seconds()) {
    sentences.push_back(fmt::format(
        "{} took {}{}, and {} of CPU time in {}{}.", profile.variant(),
        FormatDuration(metrics.total_seconds()),
        sampling.start_seconds() > 0
            ? " after the first " + FormatDuration(sampling.start_seconds())
            : "",
        FormatDuration(metrics.cpu_seconds()), CountOf(profile.thread_count(), "thread"),
        profile.process_count() > 1 ? fmt::format(" of {} processes", profile.process_count())
                                    : ""));
    sentences.push_back("By category: " + CategoriesText(profile) + ".");
  }
  // They are gains of the busiest thread, and so of the run only where that hardly waits.
  if (metrics.max_active_seconds() >= 0.9 * metrics.total_seconds()) {
    const double runtime = metrics.potential().perfect_runtime().speedup();
    const double balance = metrics.potential().perfect_balance().speedup();
    if (runtime >= 1.01) {
      sentences.push_back(
          fmt::format("With no time in runtimes it could be {:.2f}× as fast.", runtime));
    }
    if (balance >= runtime + 0.01) {
      sentences.push_back(fmt::format("With its work spread evenly{} it could be {:.2f}× as fast.",
                                      runtime >= 1.01 ? " too," : ",", balance));
    }
  }
  if (metrics.has_loop_share()) {
    sentences.push_back(fmt::format(
        "Loops in user code take {}, and innermost ones {}.{}", Percent(metrics.loop_share()),
        Percent(metrics.innermost_loop_share()), LoopPotentialsText(metrics.potential())));
  }
  Append(sentences, profile.loop_summary().notes());
  if (const std::string& note = profile.loop_summary().cpu().note(); !note.empty()) {
    sentences.push_back(note);
  }
  if (metrics.has_instructions_per_cycle()) {
    sentences.push_back(fmt::format(
        "It ran {:.2f} instructions a cycle{}.", metrics.instructions_per_cycle(),
        metrics.has_gflops() ? fmt::format(", and {:.3g} GFLOPS", metrics.gflops()) : ""));
  }
  if (!sampling.description().empty()) {
    sentences.push_back(fmt::format("{}, {} lost, by {}.", CountOf(sampling.samples(), "sample"),
                                    sampling.lost_samples(), sampling.description()));
  }
  return sentences;
}

Strings FailedChecks(const pb::Profile& profile) {
  Strings failed;
  for (const pb::ProfileCheck& check : profile.checks()) {
    if (!check.has_score() || check.score() >= 0.9 * check.out_of()) continue;
    failed.push_back(check.finding() + " " + check.advice());
  }
  return failed;
}

std::vector<CodeCells> HottestFunctions(const pb::Profile& profile) {
  std::vector<CodeCells> rows;
  for (const pb::FunctionProfile& function : profile.functions()) {
    if (rows.size() == kMostFunctions || (function.share() < 0.001 && !rows.empty())) break;
    rows.push_back({Percent(function.share()), FormatDuration(function.seconds()), function.name(),
                    function.file().empty() ? function.module() : FileAndLine(function)});
  }
  if (!rows.empty()) rows.insert(rows.begin(), {"Share", "Wall time", "Function", "Where"});
  return rows;
}

std::vector<CodeCells> HottestLoops(const pb::Profile& profile) {
  std::vector<CodeCells> rows;
  for (const pb::Loop& loop : profile.loops()) {
    if (rows.size() == kMostLoops || loop.share() < 0.01) break;
    rows.push_back(
        {Percent(loop.share()), VectorsText(loop),
         loop.source_function().empty() ? loop.function() : loop.source_function(),
         loop.file().empty() ? loop.module() + " " + loop.address() : FileAndLine(loop)});
  }
  if (!rows.empty()) rows.insert(rows.begin(), {"Share", "Vectors", "Loop in", "Where"});
  return rows;
}

std::string AdviceTitle(const pb::Report& report) {
  if (IsLoneProfile(report) || report.recommendations().empty()) return "What to do first";
  return "What to do first, in " + report.recommendations(0).variant();
}

Strings AdviceParagraphs(const pb::Report& report) {
  Strings paragraphs;
  for (const pb::Recommendation& step : report.recommendations()) {
    paragraphs.push_back(fmt::format("{} {:.2f}×{}: the loop {}in `{}`. {} {}",
                                     step.measured() ? "About" : "Up to", step.speedup(),
                                     step.measured() ? ", measured" : "",
                                     step.file().empty() ? "" : "at `" + FileAndLine(step) + "` ",
                                     step.function(), step.finding(), step.advice()));
  }
  return paragraphs;
}

std::string AdviceCaveat(const pb::Report& report) {
  if (std::ranges::all_of(report.recommendations(), &pb::Recommendation::measured)) return "";
  return "Gains are for the whole program. \"Up to\" is an upper bound that ignores memory.";
}

Strings WhyParagraphs(const pb::Report& report) {
  Strings paragraphs;
  for (const pb::Explanation& explanation : report.explanations()) {
    if (paragraphs.size() == kMostExplanations) {
      paragraphs.push_back(fmt::format("report.html explains {} more.",
                                       report.explanations_size() - kMostExplanations));
      break;
    }
    paragraphs.push_back(Join(explanation.sentences(), " "));
  }
  return paragraphs;
}

}  // namespace qaas
