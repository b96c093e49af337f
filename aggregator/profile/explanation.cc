#include "aggregator/profile/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregator/compare/wording.h"

namespace qaas {
namespace {

constexpr std::size_t kMostNamed = 3;
// A change is named from this many standard errors, and this part of the whole difference.
constexpr double kClearErrors = 3;
constexpr double kLeastPartOfDifference = 0.1;
// Parts of a run.
constexpr double kLeastChange = 0.01;
constexpr double kLeastShare = 0.05;
constexpr double kLeastShift = 0.1;
constexpr double kLeastOtherCode = 0.2;

struct Change {
  const ComparedFunction* function = nullptr;
  ComparedFunction::Cell before;
  ComparedFunction::Cell after;

  double Saved() const { return before.seconds - after.seconds; }
  bool IsCode() const { return !function->source.name().starts_with('['); }
  bool StandsOutFromSampling() const {
    double variance = 0;
    for (const auto& cell : {before, after}) {
      if (cell.samples > 0) variance += cell.seconds * cell.seconds / cell.samples;
    }
    return std::abs(Saved()) > kClearErrors * std::sqrt(variance);
  }
};

std::string NameOf(const Change& change) {
  const std::string& name = change.function->source.name();
  return RowInWords(name) + (name == "[unnamed]" ? " of " + change.function->module : "");
}

// Without debug information, inlined code counts for its caller.
bool KnowsItsInlining(const pb::Profile& profile) {
  double blind = 0;
  for (const pb::CompileOptions& options : profile.compile_options()) {
    if (options.file().empty()) blind += options.share();
  }
  return blind < kLeastShift;
}

// Where only one build has a module's names, its functions cannot be matched, so it is one change.
std::vector<Change> ChangesOf(const std::vector<ComparedFunction>& rows, std::size_t before,
                              std::size_t after) {
  std::map<std::string, Change> modules;
  std::map<std::string, Change> unnamed;
  for (const ComparedFunction& row : rows) {
    Change& whole = modules[row.module];
    whole.before += row.cells[before];
    whole.after += row.cells[after];
    if (row.source.name() == "[unnamed]")
      unnamed[row.module] = {&row, row.cells[before], row.cells[after]};
  }
  std::erase_if(unnamed, [&](const auto& entry) {
    const Change& whole = modules.at(entry.first);
    const auto mostly = [&](auto side) {
      return 2 * (entry.second.*side).seconds > (whole.*side).seconds;
    };
    return mostly(&Change::before) == mostly(&Change::after);
  });
  std::vector<Change> changes;
  for (const ComparedFunction& row : rows) {
    if (!unnamed.contains(row.module)) {
      changes.push_back({&row, row.cells[before], row.cells[after]});
    } else if (unnamed.at(row.module).function == &row) {
      changes.push_back({&row, modules.at(row.module).before, modules.at(row.module).after});
    }
  }
  return changes;
}

class Explainer {
 public:
  Explainer(const std::vector<ComparedFunction>& rows, const ExplainedSide& variant,
            const ExplainedSide& against)
      : variant_(variant.profile),
        against_(against.profile),
        start_(variant_.sampling().start_seconds()),
        saved_(against.seconds - variant.seconds),
        whole_run_(against.seconds) {
    for (const ComparedFunction& row : rows) {
      before_ += row.cells[against.column].seconds;
      after_ += row.cells[variant.column].seconds;
    }
    // After a delayed start the two hold unequal parts of the work, so only shares compare.
    const double scale = start_ > 0 ? before_ / after_ : 1;
    after_ *= scale;
    for (Change change : ChangesOf(rows, against.column, variant.column)) {
      change.after.seconds *= scale;
      if (change.StandsOutFromSampling()) changes_.push_back(change);
    }
    std::ranges::stable_sort(changes_, std::greater(),
                             [](const Change& change) { return std::abs(change.Saved()); });
    result_.set_variant(variant_.variant());
    result_.set_against(against_.variant());
  }

  pb::Explanation Tell(bool differ) && {
    if (!differ) {
      TellLikeness();
    } else if (start_ > 0) {
      TellShares();
    } else {
      TellDifference();
    }
    if (KnowsItsInlining(variant_) && KnowsItsInlining(against_)) {
      TellOtherCode();
    } else if (std::ranges::any_of(
                   named_, [](const auto* row) { return !row->source.name().starts_with('['); })) {
      Say("Without debug information, code that was inlined counts for its caller.");
    }
    for (const Change& change : changes_) {
      if (std::ranges::count(named_, change.function) > 0) {
        result_.add_functions(change.function->source.name());
      }
    }
    return std::move(result_);
  }

 private:
  template <typename... Arguments>
  void Say(fmt::format_string<Arguments...> form, Arguments&&... arguments) {
    result_.add_sentences(fmt::format(form, std::forward<Arguments>(arguments)...));
  }

  template <typename Test>
  std::vector<Change> Largest(const Test& wanted) const {
    std::vector<Change> found;
    for (const Change& change : changes_) {
      if (found.size() < kMostNamed && wanted(change)) found.push_back(change);
    }
    return found;
  }
  // `sign` is 1 for savings and -1 for losses.
  std::vector<Change> Largest(double sign, double least_seconds) const {
    return Largest([&](const Change& change) { return sign * change.Saved() >= least_seconds; });
  }

  // "450 ms in `a` and 60 ms in `b`".
  std::string Amounts(const std::vector<Change>& changes) {
    Strings parts;
    for (const Change& change : changes) {
      parts.push_back(FormatDuration(std::abs(change.Saved())) + " in " + NameOf(change));
      named_.push_back(change.function);
    }
    return ListOf(parts);
  }
  std::string Names(const std::vector<Change>& changes) {
    Strings names;
    for (const Change& change : changes) {
      names.push_back(NameOf(change));
      named_.push_back(change.function);
    }
    return ListOf(names);
  }

  std::string Lead() const {
    return fmt::format("{} {} about {} {} {}'s {}", variant_.variant(),
                       saved_ > 0 ? "saves" : "adds", FormatDuration(std::abs(saved_)),
                       saved_ > 0 ? "of" : "to", against_.variant(), FormatDuration(whole_run_));
  }

  void TellShares() {
    Strings moves;
    for (const Change& change : Largest(
             [&](const Change& one) { return std::abs(one.Saved()) >= kLeastShare * before_; })) {
      moves.push_back(fmt::format("{} goes from {} to {}", Names({change}),
                                  FormatShare(change.before.seconds / before_),
                                  FormatShare(change.after.seconds / after_)));
    }
    Say("{}.", Lead());
    Say("The profiles leave out the first {}, in which the two may get unequally far, so only "
        "their shares compare: {}.",
        FormatDuration(start_), moves.empty() ? "they are alike" : ListOf(moves));
  }

  void TellDifference() {
    const double difference = std::abs(saved_);
    const double sign = saved_ > 0 ? 1 : -1;
    const double least = std::max(kLeastPartOfDifference * difference, kLeastChange * before_);
    const std::string lead = Lead();
    const std::vector<Change> causes = Largest(sign, least);
    if (causes.empty()) {
      Say("{}, but the two profiles, of {} and {} samples, show no function that clearly does.",
          lead, variant_.sampling().samples(), against_.sampling().samples());
      return;
    }
    Say("{}: {}.", lead, Amounts(causes));
    double explained = 0;
    for (const Change& cause : causes) explained += std::abs(cause.Saved());
    if (const auto opposed = Largest(-sign, least); !opposed.empty()) {
      Say("It {} {}.", sign > 0 ? "loses" : "saves", Amounts(opposed));
    } else if (explained < difference / 2) {
      Say("The rest is spread over other functions.");
    }
  }

  void TellLikeness() {
    Say("The timed runs show no clear difference in wall time between {} and {}.",
        variant_.variant(), against_.variant());
    const std::vector<Change> gains = Largest(1, kLeastShift * before_);
    const std::vector<Change> losses = Largest(-1, kLeastShift * before_);
    if (start_ > 0 || gains.empty() || losses.empty()) return;
    const std::string saved = Amounts(gains);
    Say("Yet it saves {}, and loses {}.", saved, Amounts(losses));
  }

  void TellOtherCode() {
    using Cell = ComparedFunction::Cell;
    struct Exclusive {
      std::vector<Change> changes;
      double part = 0;
    };
    const auto only_in = [&](Cell Change::* own, Cell Change::* other, double total) {
      Exclusive found{Largest([&](const Change& change) {
        return change.IsCode() && (change.*other).samples == 0 &&
               (change.*own).seconds >= kLeastShare * total;
      })};
      for (const Change& change : found.changes) found.part += (change.*own).seconds / total;
      return found;
    };
    const Exclusive added = only_in(&Change::after, &Change::before, after_);
    const Exclusive dropped = only_in(&Change::before, &Change::after, before_);
    // Time that is only in one of them may be that of calls, which inlining leaves no trace of.
    if (added.changes.empty() || dropped.changes.empty() ||
        std::max(added.part, dropped.part) < kLeastOtherCode)
      return;
    result_.set_runs_other_code(true);
    Say("{0} runs other code: {1} of its time goes to {2}, where {3} spends none; and it spends "
        "none in {4}, where {3} spends {5}.",
        variant_.variant(), FormatShare(added.part), Names(added.changes), against_.variant(),
        Names(dropped.changes), FormatShare(dropped.part));
  }

  const pb::Profile& variant_;
  const pb::Profile& against_;
  double start_;
  double saved_;
  double whole_run_;
  // The sums of the two columns.
  double before_ = 0;
  double after_ = 0;
  // Those that sampling cannot explain, largest first.
  std::vector<Change> changes_;
  std::vector<const ComparedFunction*> named_;
  pb::Explanation result_;
};

}  // namespace

pb::Explanation Explain(const std::vector<ComparedFunction>& rows, const ExplainedSide& variant,
                        const ExplainedSide& against, bool differ) {
  return Explainer(rows, variant, against).Tell(differ);
}

}  // namespace qaas
