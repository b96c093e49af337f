#include <fmt/core.h>

#include "aggregator/export/escape.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/scaling_wording.h"
#include "aggregator/export/wording.h"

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

class Suite {
 public:
  explicit Suite(const pb::Report& report) : report_(report) {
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
    // Else a campaign that measured nothing could look green.
    if (!report.has_verdict()) {
      ++errors_;
      const std::string problem = ProblemText(report);
      AddCase(
          "(verdict)", "",
          Element("error", Attribute("message", problem.substr(0, problem.find('\n'))), problem));
    }
  }

  std::string Xml() const {
    const pb::CampaignSummary& campaign = report_.campaign();
    const std::string totals =
        fmt::format(R"( tests="{}" failures="{}" errors="{}" skipped="{}"{})", tests_, failures_,
                    errors_, skipped_, Time(campaign.has_seconds(), campaign.seconds()));
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuites name=\"qaas\"{0}>\n"
        "  <testsuite{1}{0}>\n"
        "    <properties>\n{2}    </properties>\n"
        "{3}"
        "  </testsuite>\n"
        "</testsuites>\n",
        totals, Attribute("name", campaign.name()), Properties(report_), cases_);
  }

 private:
  std::string Outcome(const Variant& variant) {
    switch (variant.status()) {
      case Variant::OK:
      case Variant::SAME_CODE:
        return Element("system-out", "", Figures(variant));
      case Variant::SKIPPED:
      case Variant::STATUS_UNSPECIFIED:
        return Skipped(variant);
      default:
        return Failure(variant);
    }
  }

  std::string Outcome(const Point& point) {
    switch (point.status()) {
      case Point::OK:
        return Element("system-out", "", PointFigures(point));
      case Point::SKIPPED:
      case Point::IGNORED:
      case Point::STATUS_UNSPECIFIED:
        return Skipped(point);
      default:
        return Failure(point);
    }
  }

  template <typename Case>
  static std::string Message(const Case& test) {
    return Attribute("message", test.reason().empty() ? StatusText(test.status()) : test.reason());
  }

  template <typename Case>
  std::string Skipped(const Case& test) {
    ++skipped_;
    return Element("skipped", Message(test), "");
  }

  template <typename Case>
  std::string Failure(const Case& test) {
    ++failures_;
    return Element("failure", Attribute("type", Case::Status_Name(test.status())) + Message(test),
                   test.log_tail());
  }

  void AddCase(std::string_view name, std::string_view time, std::string_view outcome) {
    ++tests_;
    cases_ += fmt::format("    <testcase{}{}{}>\n{}    </testcase>\n",
                          Attribute("classname", report_.campaign().name()),
                          Attribute("name", name), time, outcome);
  }

  const pb::Report& report_;
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
};

}  // namespace

std::string JunitXml(const pb::Report& report) { return Suite(report).Xml(); }

}  // namespace qaas
