#include "agent/profile/code_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>

namespace qaas {
namespace {

using Mode = Samples::Site::Mode;
using Offsets = std::vector<std::uint64_t>;

// For each module, in order and each once.
std::vector<Offsets> OffsetsOf(const Samples& samples) {
  std::vector<Offsets> by_module(samples.modules.size());
  for (const Samples::Site& site : samples.sites)
    by_module[site.module].push_back(site.file_offset);
  for (Offsets& offsets : by_module) {
    std::ranges::sort(offsets);
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  }
  return by_module;
}

int IndexOf(const Samples::Site& site, const std::vector<Offsets>& offsets) {
  const Offsets& asked = offsets[site.module];
  return int(std::ranges::lower_bound(asked, site.file_offset) - asked.begin());
}

// One for each module. The kernel's time on behalf of an instruction is no part of its loop.
std::vector<pb::AnalysisRequest> RequestsOf(const Samples& samples,
                                            const std::vector<double>& shares,
                                            const std::vector<Offsets>& offsets) {
  std::vector<pb::AnalysisRequest> requests(offsets.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    requests[i].set_path(samples.modules[i].path);
    requests[i].mutable_file_offsets()->Assign(offsets[i].begin(), offsets[i].end());
    requests[i].mutable_loops()->mutable_shares()->Resize(int(offsets[i].size()), 0);
    requests[i].mutable_loops()->set_listings(kMostListedLoops);
  }
  for (std::size_t i = 0; i < samples.sites.size(); ++i) {
    const Samples::Site& site = samples.sites[i];
    if (site.mode != Mode::kUser) continue;
    (*requests[site.module].mutable_loops()->mutable_shares())[IndexOf(site, offsets)] += shares[i];
  }
  return requests;
}

CodeModule ModuleOf(const Samples::Module& sampled, pb::AnalysisRequest request,
                    const CategoryRules& rules, const CodeMap::Lookups& lookups) {
  const bool is_file = sampled.path.starts_with('/');
  CodeModule module{.name = Printable(fs::path(sampled.path).filename().string()),
                    .path = Printable(sampled.path),
                    .own = is_file && lookups.is_own(sampled.path)};
  module.category = rules.CategoryOf({module.name, module.own});
  if (!is_file || request.file_offsets().empty()) return module;
  // The system's debug files take long to read, and nobody will change their lines.
  request.set_with_source(module.own || module.category == kOthersCategory);
  if (!request.with_source()) request.clear_loops();
  module.analysis = lookups.analyze(sampled, request);
  return module;
}

std::vector<CodeModule> ModulesOf(const Samples& samples, std::vector<pb::AnalysisRequest> requests,
                                  const CategoryRules& rules, const CodeMap::Lookups& lookups) {
  // Each may hold a large file's debug information in memory.
  constexpr int kMostAtOnce = 4;
  std::vector<CodeModule> modules(samples.modules.size());
  std::atomic<std::size_t> next = 0;
  std::array<std::future<void>, kMostAtOnce> workers;
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < modules.size(); i = next++) {
        modules[i] = ModuleOf(samples.modules[i], std::move(requests[i]), rules, lookups);
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
  return modules;
}

CodeRow RowFor(const CodeModule& module, const pb::Analysis::Place* place,
               const CategoryRules& rules) {
  CodeRow row{.name = module.path.starts_with('[') ? module.name : "[unnamed]", .module = &module};
  CodeName code{module.name, module.own};
  if (place != nullptr) {
    const auto& function = module.analysis.functions(static_cast<int>(place->function()));
    row.function = &function;
    if (function.has_address()) row.name = fmt::format("[unnamed at {:#x}]", function.address());
    if (!function.name().empty()) row.name = function.name();
    // Clang 14 calls every OpenMP region ".omp_outlined.".
    if (row.name.starts_with('.') && !place->frames().empty()) {
      const pb::SourceFunction& parent = module.analysis.sources(int(*place->frames().rbegin()));
      row.name = fmt::format("{} [{}]", parent.name(), row.name);
    }
    code.symbol = function.symbol();
    code.may_be_libc =
        !function.has_unit() && !module.analysis.dynamic_program() && !IsLibraryName(module.name);
  }
  row.category = rules.CategoryOf(code);
  row.kind = rules.KindOf(code);
  row.own = module.own && row.category == module.category;
  return row;
}

}  // namespace

CodeMap::CodeMap(const Samples& samples, const std::vector<double>& shares,
                 const CategoryRules& rules, const Lookups& lookups)
    : rows_{{.name = "[kernel]", .category = kSystemCategory},
            {.name = "[not sampled]", .category = kOthersCategory}} {
  const std::vector<Offsets> offsets = OffsetsOf(samples);
  modules_ = ModulesOf(samples, RequestsOf(samples, shares, offsets), rules, lookups);
  for (const std::string& category : rules.Names()) runtimes_[category] = rules.RuntimeOf(category);

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> row_of_function;
  sites_.reserve(samples.sites.size());
  for (const Samples::Site& site : samples.sites) {
    const CodeModule& module = modules_[site.module];
    const pb::Analysis::Place* place = module.analysis.places().empty()
                                           ? nullptr
                                           : &module.analysis.places(IndexOf(site, offsets));
    const auto [row, is_new] = row_of_function.try_emplace(
        {site.module, place != nullptr ? place->function() : 0}, rows_.size());
    if (is_new) rows_.push_back(RowFor(module, place, rules));
    const std::string_view runtime = runtimes_[rows_[row->second].category];
    sites_.push_back(site.mode == Mode::kUser     ? CodeSite{row->second, place, runtime}
                     : site.mode == Mode::kKernel ? CodeSite{kKernel, nullptr, runtime}
                                                  : CodeSite{kUnsampled});
  }
}

}  // namespace qaas
