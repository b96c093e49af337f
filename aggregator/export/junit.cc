#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "aggregator/export/escape.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/scaling_wording.h"
#include "aggregator/export/wording.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

using Variant = pb::VariantReport;
using Point = pb::ScalingPoint;

std::string Attribute(std::string_view name, std::string_view value) {
  return fmt::format(" {}=\"{}\"", name, XmlText(OneLine(value)));
}

std::string Time(bool measured, double seconds) {
  return measured ? Attribute("time", fmt::format("{:.6f}", seconds)) : "";
}

std::string Element(std::string_view name, std::string_view attributes, std::string_view text) {
  return fmt::format("      <{0}{1}>{2}</{0}>\n", name, attributes, XmlText(text));
}

std::string Property(std::string_view name, std::string_view value) {
  if (value.empty()) return "";
  return fmt::format("      <property{}{}/>\n", Attribute("name", name), Attribute("value", value));
}

std::string Properties(const pb::Report& report) {
  std::string properties =
      Property("id", report.campaign().id()) + Property("baseline", report.campaign().baseline());
  if (report.has_verdict()) {
    properties += Property("verdict", pb::Verdict::Kind_Name(report.verdict().kind())) +
                  Property("best", report.verdict().best()) +
                  Property("summary", report.verdict().summary());
  }
  return properties;
}

std::string Figures(const Variant& variant) {
  if (variant.status() == Variant::SAME_CODE) return "Same code as " + variant.same_as() + ".";
  std::string text = BuildText(variant);
  if (variant.has_speedup() && variant.evidence() != Variant::EVIDENCE_UNSPECIFIED) {
    const std::string interval = IntervalText(variant.speedup());
    text += fmt::format("\nSpeed-up {}{}, from the {}.", SpeedupText(variant.speedup().value()),
                        interval.empty() ? "" : " (95% interval " + interval + ")",
                        variant.evidence() == Variant::CONFIRMATION ? "confirmation" : "race");
  }
  return text;
}

std::string Details(const pb::Regression& regression) {
  Strings lines = {regression.summary()};
  Append(lines, regression.causes());
  Append(lines, regression.changes());
  if (!regression.log_tail().empty()) lines.push_back(regression.log_tail());
  return Join(lines, "\n");
}

struct Totals {
  int tests = 0;
  int failures = 0;
  int errors = 0;
  int skipped = 0;

  std::string Attributes() const {
    return fmt::format(R"( tests="{}" failures="{}" errors="{}" skipped="{}")", tests, failures,
                       errors, skipped);
  }
};

// A CI must be red just where the exit code is: a regression is a failure, and a campaign that
// reached nothing an error. A variant that is merely rejected is skipped.
class Suite {
 public:
  Suite(const pb::Report& report, Totals& all) : report_(report), all_(all) {
    for (const pb::Regression& regression : report.regressions())
      regressions_.try_emplace(regression.variant(), &regression);
    for (const pb::Night::Entry& entry : report.night().series())
      night_lines_[entry.variant()] += "\n" + entry.summary();
    for (const Variant& variant : report.variants()) {
      AddCase(variant.name(), Time(variant.has_seconds(), variant.seconds()), Outcome(variant));
    }
    for (const pb::ScalingStudy& study : report.scaling()) {
      for (const Point& point : study.points()) {
        AddCase(
            fmt::format("{}, scaling study {}: {}", study.variant(), study.study(), point.name()),
            Time(point.has_seconds(), point.seconds()), Outcome(point));
      }
    }
    if (report.has_blame())
      AddCase("(blame)", "", Element("system-out", "", report.blame().summary()));
    if (const int code = ExitCodeOf(report);
        report.has_sweep() || code == kExitBadInput || code == kExitNotMeasured) {
      Count(&Totals::errors);
      const std::string problem = ProblemText(report);
      AddCase(
          "(verdict)", "",
          Element("error", Attribute("message", problem.substr(0, problem.find('\n'))), problem));
    }
  }

  std::string Xml() const {
    const pb::CampaignSummary& campaign = report_.campaign();
    return fmt::format(
        "  <testsuite{}{}{}>\n    <properties>\n{}    </properties>\n{}  </testsuite>\n",
        Attribute("name", ProgramName(campaign)), own_.Attributes(),
        Time(campaign.has_seconds(), campaign.seconds()), Properties(report_), cases_);
  }

 private:
  void Count(int Totals::* what) {
    ++(own_.*what);
    ++(all_.*what);
  }

  std::string Outcome(const pb::Regression& regression) {
    const bool alarm = IsAlarm(regression.kind());
    Count(alarm ? &Totals::failures : &Totals::skipped);
    const std::string type =
        alarm ? Attribute("type", pb::Regression::Kind_Name(regression.kind())) : "";
    return Element(alarm ? "failure" : "skipped", type + Attribute("message", regression.summary()),
                   Details(regression));
  }

  std::string Outcome(const Variant& variant) {
    const auto regression = regressions_.find(variant.name());
    if (regression != regressions_.end()) return Outcome(*regression->second);
    if (variant.status() != Variant::OK && variant.status() != Variant::SAME_CODE)
      return Skipped(variant);
    return Element("system-out", "", Figures(variant) + night_lines_[variant.name()]);
  }

  std::string Outcome(const Point& point) {
    return point.status() == Point::OK ? Element("system-out", "", PointFigures(point))
                                       : Skipped(point);
  }

  template <typename Case>
  std::string Skipped(const Case& test) {
    Count(&Totals::skipped);
    const std::string why = test.reason().empty() ? "" : ": " + test.reason();
    return Element("skipped", Attribute("message", StatusText(test.status()) + why),
                   test.log_tail());
  }

  void AddCase(std::string_view name, std::string_view time, std::string_view outcome) {
    Count(&Totals::tests);
    cases_ += fmt::format("    <testcase{}{}{}>\n{}    </testcase>\n",
                          Attribute("classname", ProgramName(report_.campaign())),
                          Attribute("name", name), time, outcome);
  }

  const pb::Report& report_;
  Totals& all_;
  // Both by variant.
  std::map<std::string, const pb::Regression*> regressions_;
  std::map<std::string, std::string> night_lines_;
  Totals own_;
  std::string cases_;
};

}  // namespace

std::string JunitXml(const pb::Report& report) {
  Totals all;
  std::string suites;
  for (const pb::Report* part : PartsOf(report)) suites += Suite(*part, all).Xml();
  if (report.has_sweep() && !report.problem().empty()) suites += Suite(report, all).Xml();
  const pb::CampaignSummary& campaign = report.campaign();
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites "
      "name=\"qaas\"{}{}>\n{}</testsuites>\n",
      all.Attributes(), Time(campaign.has_seconds(), campaign.seconds()), suites);
}

}  // namespace qaas
