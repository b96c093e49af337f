#include "agent/profile/source_times.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "common/library_header.h"

namespace qaas {
namespace {

// A loop that only runs a lambda counts for that, since compilers divide its samples between the
// two as they please.
std::optional<pb::SourceFunction> LambdaAround(const pb::Analysis& analysis,
                                               const pb::Analysis::Place& place) {
  if (!place.has_loop()) return std::nullopt;
  const pb::Loop& loop = analysis.loops(int(place.loop()));
  const auto is_lambda = [&](std::uint32_t frame) {
    return analysis.sources(int(frame)).name() == loop.source_function();
  };
  if (!loop.source_function().ends_with("{lambda}") ||
      std::ranges::any_of(place.frames(), is_lambda)) {
    return std::nullopt;
  }
  // A loop that is written in a lambda does not have the lambda's first line.
  std::set<std::uint32_t> first_lines;
  for (const pb::SourceFunction& source : analysis.sources()) {
    if (source.name() == loop.source_function()) first_lines.insert(source.line());
  }
  if (!first_lines.empty() && !first_lines.contains(loop.line())) return std::nullopt;
  pb::SourceFunction lambda;
  lambda.set_name(loop.source_function());
  lambda.set_file(loop.file());
  lambda.set_line(loop.line());
  return lambda;
}

class ChainTable {
 public:
  using Frames = std::vector<std::uint32_t>;

  std::uint32_t Frame(const pb::SourceFunction& source, const std::string& module) {
    const auto [entry, is_new] = functions_.try_emplace(
        {module, source.name(), source.file(), source.line()}, times_.functions_size());
    if (is_new) {
      pb::SourceTimes::Function& function = *times_.add_functions();
      *function.mutable_source() = source;
      function.set_module(module);
    }
    return entry->second;
  }

  void Add(const Frames& frames, bool inlined, double seconds, double samples) {
    pb::SourceTimes::Chain*& chain = chains_[{frames, inlined}];
    if (chain == nullptr) chain = times_.add_chains();
    chain->mutable_frames()->Assign(frames.begin(), frames.end());
    chain->set_inlined(inlined);
    chain->set_seconds(chain->seconds() + seconds);
    chain->set_samples(chain->samples() + samples);
  }

  void AddLump(const std::string& name, const std::string& module, double seconds, double samples) {
    pb::SourceFunction source;
    source.set_name(name);
    Add({Frame(source, module)}, false, seconds, samples);
  }

  pb::SourceTimes Take() && { return std::move(times_); }

 private:
  std::map<std::tuple<std::string, std::string, std::string, std::uint32_t>, std::uint32_t>
      functions_;
  std::map<std::pair<Frames, bool>, pb::SourceTimes::Chain*> chains_;
  pb::SourceTimes times_;
};

}  // namespace

pb::SourceTimes SourceTimesOf(const Samples& samples, const CodeMap& code,
                              const SiteSeconds& seconds) {
  ChainTable table;
  const double samples_a_second = std::max(1.0, double(samples.count)) / seconds.total_cpu;
  const double stretch = HeldUpStretch(samples, seconds);
  for (std::size_t index = 0; index < code.sites().size(); ++index) {
    const CodeSite& site = code.sites()[index];
    const CodeRow& row = code.RowOf(index);
    const double wall = stretch * seconds.wall[index];
    const double count = seconds.cpu[index] * samples_a_second;
    if (count <= 0) continue;
    if (!site.runtime.empty()) {
      // Each compiler has its own, with other functions.
      table.AddLump("[" + std::string(site.runtime) + " runtime]", "", wall, count);
    } else if (row.function == nullptr) {
      table.AddLump(row.name, row.module != nullptr ? row.module->name : "", wall, count);
    } else if (site.place->frames().empty()) {
      // Addresses differ from build to build.
      table.AddLump("[unnamed]", row.module->name, wall, count);
    } else if (const auto lambda = LambdaAround(row.module->analysis, *site.place)) {
      table.Add({table.Frame(*lambda, row.module->name)}, true, wall, count);
    } else {
      ChainTable::Frames frames;
      for (const std::uint32_t frame : site.place->frames()) {
        const pb::SourceFunction& source = row.module->analysis.sources(int(frame));
        frames.push_back(table.Frame(source, row.module->name));
        if (!IsLibraryHeader(source.file())) break;
      }
      table.Add(frames, std::ssize(frames) < site.place->frames_size(), wall, count);
    }
  }
  table.AddLump(code.rows()[CodeMap::kUnsampled].name, "", stretch * seconds.unseen_wall, 0);
  table.AddLump("[idle]", "", seconds.idle - seconds.held_up, 0);
  return std::move(table).Take();
}

}  // namespace qaas
