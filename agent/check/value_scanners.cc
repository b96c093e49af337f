// The scanners that pick values out with a pattern: `value` checks and metrics.
#include <fmt/format.h>

#include <cmath>

#include "agent/check/excerpt.h"
#include "agent/check/match_stream.h"
#include "agent/check/notes.h"
#include "agent/check/scanner.h"
#include "agent/check/tolerance.h"
#include "common/text.h"

namespace qaas {
namespace {

constexpr std::size_t kMostNotesMib = 64;

// Hands the first, the last or every match to Judge, until one is at fault.
class MatchScanner : public Scanner {
 public:
  void Feed(std::string_view bytes) override { matches_.Feed(bytes); }
  void EndFile(const std::string& /*name*/) override { matches_.EndText(); }

  std::string Fault() override {
    if (!matches_.problem().empty()) return matches_.problem();
    if (count_ == 0) return subject_ + " is missing";
    if (which_ == pb::MATCH_LAST) Take(last_);
    return fault_;
  }

 protected:
  MatchScanner(const std::string& pattern, pb::Match which, std::string subject)
      : which_(which),
        subject_(std::move(subject)),
        matches_(pattern, [this](std::string_view value) { return OnMatch(Trim(value)); }) {}

  // What follows "SUBJECT is VALUE" in a reason, or empty.
  virtual std::string Judge(std::string_view value) = 0;

  const std::string& subject() const { return subject_; }
  std::size_t judged() const { return which_ == pb::MATCH_ALL ? count_ : 1; }

 private:
  bool OnMatch(std::string_view value) {
    ++count_;
    if (which_ == pb::MATCH_LAST) {
      last_ = value;
      return true;
    }
    Take(value);
    return which_ == pb::MATCH_ALL && fault_.empty();
  }

  void Take(std::string_view value) {
    const std::string flaw = value.empty()           ? ", which is empty"
                             : ShowsNonFinite(value) ? ", which is not a finite number"
                                                     : Judge(value);
    if (flaw.empty()) return;
    fault_ =
        fmt::format("{}{} is {}{}", subject_,
                    judged() > 1 ? fmt::format(" (match {})", count_) : "", Excerpt(value), flaw);
  }

  pb::Match which_;
  std::string subject_;
  MatchStream matches_;
  std::size_t count_ = 0;
  std::string last_;
  std::string fault_;
};

constexpr const char* kNoNumber =
    ", which is not a number; make the pattern capture a number alone";

class ValueScanner : public MatchScanner {
 public:
  ValueScanner(const pb::Check& check, BaselineNotes baseline)
      : MatchScanner(check.value().pattern(), check.value().match(),
                     fmt::format("'{}' in {}", check.value().pattern(), SourceOf(check.in()))),
        rule_(check.value()),
        tolerance_(ToleranceOf(rule_.tolerance())),
        baseline_(std::move(baseline)) {
    if (baseline_) expected_ = *baseline_;
  }

  std::string Fault() override {
    std::string fault = MatchScanner::Fault();
    if (!fault.empty() || !baseline_ || HasBound()) return fault;
    const std::size_t expected_count = CountNotes(*baseline_);
    if (judged() == expected_count) return "";
    return fmt::format("the number of matches of {} is {}, but the baseline's is {}", subject(),
                       judged(), expected_count);
  }

  std::string Notes() const override { return notes_; }

 private:
  bool HasBound() const { return rule_.has_below() || rule_.has_above() || rule_.has_equals(); }

  std::string Judge(std::string_view value) override {
    const std::optional<Number> number = ParseNumber(value);
    if (!number && (tolerance_.stated() || rule_.has_below() || rule_.has_above()))
      return kNoNumber;
    if (rule_.has_below() && !IsBelow(*number, rule_.below())) {
      return fmt::format(", which is not below {}", rule_.below());
    }
    if (rule_.has_above() && !IsAbove(*number, rule_.above())) {
      return fmt::format(", which is not above {}", rule_.above());
    }
    if (rule_.has_equals()) return Compare(value, number, Trim(rule_.equals()), "it should be");
    if (HasBound()) return "";
    if (!baseline_) return Note(value);
    // A match too many shows in the count.
    const std::optional<std::string_view> expected = TakeNote(expected_);
    return expected ? Compare(value, number, *expected, "the baseline's is") : "";
  }

  std::string Compare(std::string_view value, const std::optional<Number>& number,
                      std::string_view expected, std::string_view whose) const {
    if (value == expected) return "";
    const std::optional<Number> expected_number = ParseNumber(expected);
    const std::string why = number && expected_number
                                ? Disagreement(*number, *expected_number, tolerance_)
                                : "what is not a number must be the same text";
    return why.empty() ? "" : fmt::format(", but {} {}: {}", whose, Excerpt(expected), why);
  }

  std::string Note(std::string_view value) {
    AddNote(notes_, value);
    if (notes_.size() <= kMostNotesMib << 20) return "";
    return fmt::format(", past the {} MiB of values that are kept; use `match: last` or a bound",
                       kMostNotesMib);
  }

  pb::Check::Value rule_;
  Tolerance tolerance_;
  BaselineNotes baseline_;
  // The part of baseline_ that is still to come.
  std::string_view expected_;
  std::string notes_;
};

class MetricScanner : public MatchScanner {
 public:
  MetricScanner(const pb::Metric& metric, bool ranks, pb::MetricValue& value)
      : MatchScanner(metric.pattern(),
                     metric.match() == pb::MATCH_FIRST ? pb::MATCH_FIRST : pb::MATCH_LAST,
                     fmt::format("the metric {} ('{}' in {})", metric.name(), metric.pattern(),
                                 SourceOf(metric.in()))),
        ranks_(ranks),
        value_(value) {}

 private:
  std::string Judge(std::string_view value) override {
    const std::optional<Number> number = ParseNumber(value);
    if (!number) return kNoNumber;
    value_.set_value(number->ToDouble());
    value_.set_resolution(number->Resolution());
    if (!std::isfinite(value_.value() + value_.resolution())) return ", which is too large";
    return ranks_ && value_.value() <= 0 ? ", but a metric that ranks must be above 0" : "";
  }

  bool ranks_;
  pb::MetricValue& value_;
};

}  // namespace

std::unique_ptr<Scanner> ScanValue(const pb::Check& check, BaselineNotes baseline) {
  return std::make_unique<ValueScanner>(check, std::move(baseline));
}

std::unique_ptr<Scanner> ScanMetric(const pb::Metric& metric, bool ranks, pb::MetricValue& value) {
  return std::make_unique<MetricScanner>(metric, ranks, value);
}

}  // namespace qaas
