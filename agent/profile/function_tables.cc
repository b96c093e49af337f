#include "agent/profile/function_tables.h"

#include <algorithm>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <map>

#include "agent/sample/timer_message.h"

namespace qaas {
namespace {

constexpr std::size_t kMostLines = 5;

// The file and line of an instruction, and the inlined function that it belongs to.
using Line = std::tuple<std::string_view, std::uint32_t, std::string_view>;

struct RowSums {
  double cpu = 0;
  double wall = 0;
  const pb::SourceFunction* source = nullptr;
  std::map<Line, double> lines;
  // One for each thread that ran it.
  std::vector<double> thread_seconds;
  std::vector<double> thread_shares;
};

void AddPlace(const pb::Analysis& analysis, const pb::Analysis::Place& place, double cpu,
              RowSums& sums) {
  if (place.frames().empty()) return;
  const auto source = [&](std::uint32_t index) { return &analysis.sources(int(index)); };
  sums.source = source(*place.frames().rbegin());
  if (place.line() == 0) return;
  const std::string_view inlined =
      place.frames_size() > 1 ? std::string_view(source(place.frames(0))->name()) : "";
  sums.lines[{place.file(), place.line(), inlined}] += cpu;
}

std::vector<RowSums> SumRows(const Samples& samples, const CodeMap& code,
                             const SiteSeconds& seconds) {
  std::vector<RowSums> rows(code.rows().size());
  for (std::size_t index = 0; index < code.sites().size(); ++index) {
    const CodeSite& site = code.sites()[index];
    RowSums& sums = rows[site.row];
    sums.cpu += seconds.cpu[index];
    sums.wall += seconds.wall[index];
    if (site.place != nullptr) {
      AddPlace(code.RowOf(index).module->analysis, *site.place, seconds.cpu[index], sums);
    }
  }
  rows[CodeMap::kUnsampled].cpu += seconds.unseen_cpu;
  rows[CodeMap::kUnsampled].wall += seconds.unseen_wall;

  for (const Samples::Thread& thread : samples.threads) {
    std::map<std::uint32_t, double> by_row;
    double active = 0;
    for (const Samples::SiteTime time : thread.times) {
      if (time.microseconds > 0) by_row[code.sites()[time.site].row] += InSeconds(time);
      active += InSeconds(time);
    }
    for (const auto& [row, cpu] : by_row) {
      rows[row].thread_seconds.push_back(cpu);
      rows[row].thread_shares.push_back(cpu / active);
    }
  }
  return rows;
}

void AddHotLines(const RowSums& sums, double total_cpu, pb::FunctionProfile& function) {
  std::vector<std::pair<Line, double>> lines(sums.lines.begin(), sums.lines.end());
  std::ranges::stable_sort(lines, std::greater(), &std::pair<Line, double>::second);
  lines.resize(std::min(lines.size(), kMostLines));
  for (const auto& [where, cpu] : lines) {
    const auto& [file, number, inlined] = where;
    pb::FunctionProfile::Line& line = *function.add_lines();
    line.set_file(std::string(file));
    line.set_line(number);
    line.set_inlined(std::string(inlined));
    line.set_share(cpu / total_cpu);
  }
}

pb::FunctionProfile FunctionOf(const CodeRow& row, const RowSums& sums, double total_cpu) {
  pb::FunctionProfile function;
  function.set_name(row.name);
  if (row.module != nullptr) function.set_module(row.module->name);
  if (sums.source != nullptr) function.set_file(sums.source->file());
  if (sums.source != nullptr && sums.source->line() > 0) function.set_line(sums.source->line());
  function.set_category(row.category);
  function.set_share(sums.cpu / total_cpu);
  function.set_seconds(sums.wall);
  function.set_threads(sums.thread_seconds.size());
  if (function.threads() > 0)
    function.set_max_thread_seconds(std::ranges::max(sums.thread_seconds));
  if (function.threads() > 1) {
    using boost::math::statistics::sample_variance;
    function.set_share_deviation(std::sqrt(sample_variance(sums.thread_shares)));
    function.set_seconds_deviation(std::sqrt(sample_variance(sums.thread_seconds)));
  }
  AddHotLines(sums, total_cpu, function);
  return function;
}

}  // namespace

void AddFunctionTables(const Samples& samples, const CodeMap& code, const SiteSeconds& seconds,
                       const Strings& fixed_categories, pb::Profile& profile) {
  auto& categories = *profile.mutable_categories();
  for (const std::string& name : fixed_categories) categories[name] = 0;
  for (const CodeModule& module : code.modules()) categories[module.category] = 0;

  const std::vector<RowSums> sums = SumRows(samples, code, seconds);
  std::map<std::string, double> by_kind;
  double own = 0;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    if (sums[index].cpu <= 0) continue;
    const CodeRow& row = code.rows()[index];
    const pb::FunctionProfile& function = *profile.add_functions() =
        FunctionOf(row, sums[index], seconds.total_cpu);
    categories[row.category] += function.share();
    by_kind[row.kind] += function.share();
    if (row.own) own += function.share();
  }
  SortByShare(*profile.mutable_functions());

  pb::ProfileMetrics& metrics = *profile.mutable_metrics();
  metrics.set_user_code_share(std::min(1.0, own));
  metrics.set_blas1_share(by_kind["blas1"]);
  metrics.set_blas2_share(by_kind["blas2"]);
  metrics.set_libm_share(by_kind["libm"]);
}

void AddLibraries(const CodeMap& code, const SiteSeconds& seconds, pb::Profile& profile) {
  std::map<const CodeModule*, double> cpu;
  for (std::size_t site = 0; site < code.sites().size(); ++site) {
    cpu[code.RowOf(site).module] += seconds.cpu[site];
  }
  for (const CodeModule& module : code.modules()) {
    const bool seen = cpu[&module] > 0;
    if (!module.path.starts_with('/') || (module.name == kTimerLibrary && !seen)) continue;
    pb::LibraryProfile& library = *profile.add_libraries();
    library.set_name(module.name);
    library.set_path(module.path);
    library.set_category(module.category);
    library.set_seen(seen);
    if (seen) library.set_share(cpu[&module] / seconds.total_cpu);
    library.set_problem(module.analysis.problem());
  }
  SortByShare(*profile.mutable_libraries());
}

}  // namespace qaas
