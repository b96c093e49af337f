#include "aggregator/profile/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/compare/wording.h"

namespace qaas {
namespace {

constexpr std::size_t kMostNamed = 3;
// A change is named from this many standard errors, and this part of the whole difference.
constexpr double kClearErrors = 3;
constexpr double kLeastPartOfDifference = 0.1;
// Parts of a run.
constexpr double kLeastChange = 0.01;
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
  if (name == "[idle]") return "waiting with no thread running";
  if (name == "[not sampled]") return "time without samples";
  if (name == "[unnamed]") return "unnamed code of " + change.function->module;
  if (!change.IsCode()) return "the " + name.substr(1, name.size() - 2);
  return "`" + name + "`";
}

// Without debug information, inlined code counts for its caller.
bool KnowsItsInlining(const pb::Profile& profile) {
  double blind = 0;
  for (const pb::CompileOptions& options : profile.compile_options()) {
    if (options.file().empty()) blind += options.share();
  }
  return blind < kLeastShift;
}

class Explainer {
 public:
  Explainer(const std::vector<ComparedFunction>& rows, const ExplainedSide& variant,
            const ExplainedSide& against)
      : variant_(variant.profile), against_(against.profile) {
    for (const ComparedFunction& row : rows) {
      const Change change{&row, row.cells[against.column], row.cells[variant.column]};
      before_ += change.before.seconds;
      after_ += change.after.seconds;
      if (change.StandsOutFromSampling()) changes_.push_back(change);
    }
    std::ranges::stable_sort(changes_, std::greater(),
                             [](const Change& change) { return std::abs(change.Saved()); });
    result_.set_variant(variant_.variant());
    result_.set_against(against_.variant());
  }

  pb::Explanation Tell(bool differ) && {
    if (differ) {
      TellDifference();
    } else {
      TellLikeness();
    }
    if (KnowsItsInlining(variant_) && KnowsItsInlining(against_)) {
      TellOtherCode();
    } else if (!named_.empty()) {
      Say("Without debug information, code that was inlined counts for its caller.");
    }
    if (const double start = variant_.sampling().start_seconds(); start > 0 && differ) {
      Say("Both profiles leave out the first {}, in which the two may have got unequally far.",
          FormatDuration(start));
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

  void TellDifference() {
    const double difference = std::abs(before_ - after_);
    const double sign = before_ > after_ ? 1 : -1;
    const double least = std::max(kLeastPartOfDifference * difference, kLeastChange * before_);
    const std::string lead =
        fmt::format("{} {} about {} {} {}'s {}", variant_.variant(), sign > 0 ? "saves" : "adds",
                    FormatDuration(difference), sign > 0 ? "of" : "to", against_.variant(),
                    FormatDuration(before_));
    const std::vector<Change> causes = Largest(sign, least);
    if (causes.empty()) {
      Say("{}, but no single function stands out in their {} and {} samples.", lead,
          variant_.sampling().samples(), against_.sampling().samples());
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
    if (gains.empty() || losses.empty()) return;
    const std::string saved = Amounts(gains);
    Say("Yet it saves {}, and loses {}.", saved, Amounts(losses));
  }

  void TellOtherCode() {
    using Cell = ComparedFunction::Cell;
    struct Exclusive {
      std::vector<Change> changes;
      double part = 0;
      bool out_of_line = false;
    };
    const auto only_in = [&](Cell Change::* own, Cell Change::* other, double total) {
      Exclusive found{Largest([&](const Change& change) {
        return change.IsCode() && (change.*other).samples == 0 &&
               (change.*own).seconds >= total * kLeastOtherCode / 4;
      })};
      for (const Change& change : found.changes) {
        found.part += (change.*own).seconds / total;
        found.out_of_line = found.out_of_line || (change.*own).out_of_line;
      }
      return found;
    };
    const Exclusive added = only_in(&Change::after, &Change::before, after_);
    const Exclusive dropped = only_in(&Change::before, &Change::after, before_);
    const bool adds = added.part >= kLeastOtherCode;
    const bool drops = dropped.part >= kLeastOtherCode;
    // An inlined helper alone may only have changed places with a neighbour.
    if (!(adds && drops) && !(adds && added.out_of_line) && !(drops && dropped.out_of_line)) return;

    Strings parts;
    if (adds) {
      parts.push_back(fmt::format("{} of its time goes to {}, where {} spends none",
                                  FormatShare(added.part), Names(added.changes),
                                  against_.variant()));
    }
    if (drops) {
      parts.push_back(fmt::format("it spends none in {}, where {} spends {}",
                                  Names(dropped.changes), against_.variant(),
                                  FormatShare(dropped.part)));
    }
    result_.set_runs_other_code(true);
    Say("{} runs other code: {}.", variant_.variant(), Join(parts, "; and "));
  }

  const pb::Profile& variant_;
  const pb::Profile& against_;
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
