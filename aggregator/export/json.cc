// report.json, and report.html, which is the same JSON inside the page.
#include <google/protobuf/util/json_util.h>

#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

#include "aggregator/export/escape.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/page_template.h"
#include "aggregator/export/wording.h"

namespace qaas {
namespace {

std::string Print(const pb::Report& report, bool indented) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = indented;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(report, &json, options);
  if (!status.ok()) throw std::runtime_error("cannot print the report: " + status.ToString());
  return json;
}

}  // namespace

std::string ReportJson(const pb::Report& report) { return Print(report, true); }

std::string ReportHtml(const pb::Report& report) {
  // Without a `<`, nothing can end the script element or open a comment in it.
  const std::string json = boost::replace_all_copy(Print(report, false), "<", "\\u003c");
  const std::string outcome =
      report.has_verdict() ? report.verdict().summary() : ProblemText(report);
  std::string page(PageTemplate());
  boost::replace_first(page, "<!--report-->",
                       "<noscript><p>" + XmlText(outcome) +
                           "</p><p>The rest of this page needs JavaScript. summary.md has the "
                           "ranking.</p></noscript>\n"
                           "<script type=\"application/json\" id=\"report\">" +
                           json + "</script>");
  return page;
}

}  // namespace qaas
