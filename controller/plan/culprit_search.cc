#include "controller/plan/culprit_search.h"

#include <numeric>
#include <vector>

namespace qaas {
namespace {

using Files = std::set<std::size_t>;

constexpr std::size_t kMostCulprits = 6;

struct Unmixable {};

class Search {
 public:
  Search(std::size_t file_count, const SymptomShare& share_of)
      : share_of_(share_of), file_count_(file_count), pool_(file_count) {
    std::iota(pool_.begin(), pool_.end(), 0);
  }

  Culprits Run() {
    // With the bad link, all files together are the bad variant, and each finds its libraries.
    const std::optional<double> link = share_of_({{}, true});
    found_.mixture.link = link.has_value();
    found_.link_share = link.value_or(0);
    try {
      found_.cause = found_.link_share >= kMostOfSymptom ? pb::Blame::LINK : SearchFiles();
    } catch (const Unmixable&) {
      return {};
    }
    return found_;
  }

 private:
  double ShareOf(const Files& files) const {
    if (files.empty()) return found_.link_share;
    const std::optional<double> share = share_of_({files, found_.mixture.link});
    if (!share) throw Unmixable();
    return *share;
  }

  Files With(Files files, std::size_t first_of_pool) const {
    files.insert(pool_.begin(), pool_.begin() + std::ptrdiff_t(first_of_pool));
    return files;
  }

  // The file that adds most to `group`. Files before it stay in, since it may need one of them.
  // Absent where the symptom thins out with each halving.
  std::optional<std::size_t> Bisect(const Files& group) {
    std::size_t low = 0;
    std::size_t high = pool_.size();
    double at_low = ShareOf(group);
    double at_high = 1;
    while (high - low > 1) {
      const std::size_t middle = std::midpoint(low, high);
      const double share = ShareOf(With(group, middle));
      if (share - at_low >= at_high - share) {
        high = middle;
        at_high = share;
      } else {
        low = middle;
        at_low = share;
      }
      if (at_high - at_low < kLeastOfSymptom) return std::nullopt;
    }
    const std::size_t file = pool_[low];
    pool_.erase(pool_.begin() + std::ptrdiff_t(low));
    return file;
  }

  // Noise may have let an innocent one in.
  void Trim(Files& group) const {
    for (const std::size_t file : Files(group)) {
      Files others = group;
      others.erase(file);
      if (ShareOf(group) - ShareOf(others) < kLeastOfSymptom * 2 / 3) group = others;
    }
  }

  // Absent where all files together lack the symptom.
  std::optional<Files> FindGroup() {
    Files group;
    while (ShareOf(group) < 1 - kLeastOfSymptom && !pool_.empty() &&
           group.size() + found_.mixture.files.size() < kMostCulprits) {
      const std::optional<std::size_t> file = Bisect(group);
      if (file) group.insert(*file);
      // Until here that was taken on trust.
      if (ShareOf(group) < kMostOfSymptom && ShareOf(With(group, pool_.size())) < 0.5)
        return std::nullopt;
      if (!file) break;
    }
    Trim(group);
    return group;
  }

  pb::Blame::Cause BeyondFiles() {
    if (found_.mixture.link) return pb::Blame::SETTINGS;
    // The bad link builds only with the bad files, which alone did nothing.
    Mixture whole{.link = true};
    for (std::size_t file = 0; file < file_count_; ++file) whole.files.insert(file);
    if (share_of_(whole).value_or(0) < kMostOfSymptom) return pb::Blame::SETTINGS;
    found_.mixture = whole;
    return pb::Blame::LINK;
  }

  pb::Blame::Cause SearchFiles() {
    Files& culprits = found_.mixture.files;
    do {
      const std::optional<Files> group = FindGroup();
      if (!group) return culprits.empty() ? BeyondFiles() : pb::Blame::FILES;
      culprits.insert(group->begin(), group->end());
      if (ShareOf(*group) < kMostOfSymptom) return pb::Blame::SPREAD;
      ++found_.groups;
    } while (ShareOf(With({}, pool_.size())) >= kMostOfSymptom);
    const bool is_most = culprits.size() > 2 && 2 * culprits.size() > file_count_;
    return is_most ? pb::Blame::SPREAD : pb::Blame::FILES;
  }

  const SymptomShare& share_of_;
  std::size_t file_count_;
  // Not blamed so far.
  std::vector<std::size_t> pool_;
  Culprits found_;
};

}  // namespace

Culprits FindCulprits(std::size_t file_count, const SymptomShare& share_of) {
  return Search(file_count, share_of).Run();
}

}  // namespace qaas
