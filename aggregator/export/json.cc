// report.json, and report.html, which is the same JSON inside the page.
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

#include "aggregator/export/escape.h"
#include "aggregator/export/export.h"
#include "aggregator/export/formats.h"
#include "aggregator/export/page_template.h"
#include "aggregator/export/profile_wording.h"
#include "aggregator/export/wording.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

// Protobuf 26 renamed the option.
void PrintDefaultValues(auto& options) {
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
}

std::string PrintJson(const google::protobuf::Message& message, bool indented, bool with_defaults) {
  namespace protobuf = google::protobuf;
  // By way of deterministic bytes, or maps would come in another order each time.
  std::string bytes;
  {
    protobuf::io::StringOutputStream sink(&bytes);
    protobuf::io::CodedOutputStream coded(&sink);
    coded.SetSerializationDeterministic(true);
    if (!message.SerializeToCodedStream(&coded)) throw std::runtime_error("too large for JSON");
  }
  protobuf::util::JsonPrintOptions options;
  options.add_whitespace = indented;
  if (with_defaults) PrintDefaultValues(options);
  options.preserve_proto_field_names = true;
  const std::unique_ptr<protobuf::util::TypeResolver> types(
      protobuf::util::NewTypeResolverForDescriptorPool("qaas",
                                                       protobuf::DescriptorPool::generated_pool()));
  std::string json;
  const std::string type = std::string("qaas/").append(message.GetTypeName());
  const auto status = BinaryToJsonString(types.get(), type, bytes, &json, options);
  if (!status.ok()) throw std::runtime_error("cannot print JSON: " + status.ToString());
  return json;
}

std::string PageOf(const std::string& kind, const google::protobuf::Message& message,
                   const std::string& gist, const std::string& alternative) {
  // Without a `<`, nothing can end the script element or open a comment in it.
  const std::string json = boost::replace_all_copy(JsonOf(message, false), "<", "\\u003c");
  std::string page(PageTemplate());
  constexpr std::string_view kMark = "<!--report-->";
  page.replace(page.find(kMark), kMark.size(),
               "<noscript><p>" + XmlText(gist) + "</p><p>The rest of this page needs JavaScript. " +
                   alternative + "</p></noscript>\n<script type=\"application/json\" id=\"" + kind +
                   "\">" + json + "</script>");
  return page;
}

}  // namespace

std::string JsonOf(const google::protobuf::Message& message, bool indented) {
  // Printing the defaults too would take several times as long, and a history is large.
  return PrintJson(message, indented, message.GetDescriptor() != pb::SeriesHistory::descriptor());
}

std::string ReportJson(const pb::Report& report) { return JsonOf(report, true); }

std::string ReportHtml(const pb::Report& report) {
  const std::string outcome = IsLoneProfile(report)
                                  ? "A profile of " + report.campaign().name() + "."
                              : SummaryOf(report).empty() ? ProblemText(report)
                                                          : SummaryOf(report);
  return PageOf("report", report, outcome, "summary.md has the gist.");
}

std::string HistoryHtml(const pb::SeriesHistory& history) {
  return PageOf("history", history, "The series of " + history.name() + ".",
                "`qaas history` prints them.");
}

}  // namespace qaas
