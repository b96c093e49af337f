#include "aggregator/profile/comparison.h"

#include <algorithm>
#include <map>
#include <set>

namespace qaas {
namespace {

using Function = pb::SourceTimes::Function;
// A file or a module, and a name.
using Named = std::pair<std::string_view, std::string_view>;
using Key = std::pair<Named, std::uint32_t>;

// Tells which functions of different builds are the same.
class Identities {
 public:
  explicit Identities(const std::vector<ComparedProfile>& profiles) {
    for (const ComparedProfile& profile : profiles) {
      std::map<Named, Lines> defined;
      for (const Function& function : profile.times->functions()) {
        const pb::SourceFunction& source = function.source();
        if (source.file().empty()) continue;
        defined[{source.file(), source.name()}].insert(source.line());
        const Function*& twin =
            with_source_.try_emplace({function.module(), source.name()}, &function).first->second;
        if (twin != nullptr && twin->source().file() != source.file()) twin = nullptr;
      }
      for (const auto& [named, lines] : defined) Match(lines, same_lines_[named]);
    }
  }

  // One without debug information is the function of that name in a build with it.
  const Function* BestKnown(const Function* function) const {
    if (!function->source().file().empty()) return function;
    const auto twin = with_source_.find({function->module(), function->source().name()});
    return twin != with_source_.end() && twin->second != nullptr ? twin->second : function;
  }

  Key KeyOf(const Function& function) const {
    const pb::SourceFunction& source = BestKnown(&function)->source();
    if (source.file().empty()) return {{function.module(), source.name()}, 0};
    const Named named{source.file(), source.name()};
    return {named, same_lines_.at(named).at(source.line())};
  }

 private:
  using Lines = std::set<std::uint32_t>;
  // From a line that some build gives to the one that stands for it.
  using SameLines = std::map<std::uint32_t, std::uint32_t>;

  // Lines tell overloads apart, but compilers differ over a function whose head has several.
  static void Match(const Lines& of_one_build, SameLines& same) {
    constexpr std::uint32_t kLongestHead = 4;
    Lines taken;
    for (const std::uint32_t line : of_one_build) {
      if (same.contains(line)) taken.insert(same.at(line));
    }
    for (const std::uint32_t line : of_one_build) {
      if (same.contains(line)) continue;
      const auto near = std::ranges::find_if(same, [&](const auto& known) {
        return known.first + kLongestHead >= line && line + kLongestHead >= known.first &&
               !taken.contains(known.second);
      });
      taken.insert(same[line] = near != same.end() ? near->second : line);
    }
  }

  std::map<Named, SameLines> same_lines_;
  // Null where a module has several of one name.
  std::map<Named, const Function*> with_source_;
};

double Largest(const ComparedFunction& function) {
  return std::ranges::max(function.cells, {}, &ComparedFunction::Cell::seconds).seconds;
}

}  // namespace

std::string RowInWords(const std::string& name) {
  if (name == "[idle]") return "idle time";
  if (name == "[not sampled]") return "time without samples";
  if (name == "[unnamed]") return "stripped code";
  return name.starts_with('[') ? "the " + name.substr(1, name.size() - 2) : "`" + name + "`";
}

std::vector<ComparedFunction> CompareFunctions(const std::vector<ComparedProfile>& profiles) {
  const Identities identities(profiles);
  std::set<Key> out_of_line;
  for (const ComparedProfile& profile : profiles) {
    for (const pb::SourceTimes::Chain& chain : profile.times->chains()) {
      if (chain.inlined()) continue;
      out_of_line.insert(identities.KeyOf(profile.times->functions(int(*chain.frames().rbegin()))));
    }
  }

  std::map<Key, ComparedFunction> rows;
  for (std::size_t column = 0; column < profiles.size(); ++column) {
    const pb::SourceTimes& times = *profiles[column].times;
    for (const pb::SourceTimes::Chain& chain : times.chains()) {
      const auto last = chain.frames().end() - 1;
      const auto frame = std::find_if(chain.frames().begin(), last, [&](std::uint32_t index) {
        return out_of_line.contains(identities.KeyOf(times.functions(int(index))));
      });
      const Function& function = *identities.BestKnown(&times.functions(int(*frame)));
      ComparedFunction& row = rows[identities.KeyOf(function)];
      if (row.cells.empty()) {
        row = {function.source(), function.module()};
        row.cells.resize(profiles.size());
      }
      row.cells[column] += {chain.seconds() * profiles[column].scale, chain.samples()};
    }
  }

  std::vector<ComparedFunction> sorted;
  for (auto& [key, row] : rows) {
    if (Largest(row) > 0) sorted.push_back(std::move(row));
  }
  std::ranges::stable_sort(sorted, std::greater(), Largest);
  return sorted;
}

}  // namespace qaas
