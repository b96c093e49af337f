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
      std::map<Named, std::uint32_t> lines;
      for (const Function& function : profile.times->functions()) {
        const pb::SourceFunction& source = function.source();
        if (source.file().empty()) continue;
        const Named named{source.file(), source.name()};
        if (lines.try_emplace(named, source.line()).first->second != source.line()) {
          overloaded_.insert(named);
        }
        const Function*& twin =
            with_source_.try_emplace({function.module(), source.name()}, &function).first->second;
        if (twin != nullptr && twin->source().file() != source.file()) twin = nullptr;
      }
    }
  }

  // One without debug information is the function of that name in a build with it.
  const Function& BestKnown(const Function& function) const {
    if (!function.source().file().empty()) return function;
    const auto twin = with_source_.find({function.module(), function.source().name()});
    return twin != with_source_.end() && twin->second != nullptr ? *twin->second : function;
  }

  // Compilers may differ over a line, so it counts only where it tells overloads apart.
  Key KeyOf(const Function& function) const {
    const pb::SourceFunction& source = BestKnown(function).source();
    const Named named{source.file().empty() ? function.module() : source.file(), source.name()};
    return {named, overloaded_.contains(named) ? source.line() : 0};
  }

 private:
  std::set<Named> overloaded_;
  // Null where a module has several of one name.
  std::map<Named, const Function*> with_source_;
};

double Largest(const ComparedFunction& function) {
  return std::ranges::max(function.cells, {}, &ComparedFunction::Cell::seconds).seconds;
}

}  // namespace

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
      const Function& function = identities.BestKnown(times.functions(int(*frame)));
      ComparedFunction& row = rows[identities.KeyOf(function)];
      if (row.cells.empty()) {
        row = {function.source(), function.module()};
        row.cells.resize(profiles.size());
      }
      ComparedFunction::Cell& cell = row.cells[column];
      cell.seconds += chain.seconds() * profiles[column].scale;
      cell.samples += chain.samples();
      cell.out_of_line = cell.out_of_line || (frame == last && !chain.inlined());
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
