#include "cli/campaign/converted_job.h"

#include <fmt/format.h>

#include <map>

#include "common/yaml/yaml_text.h"

namespace qaas {
namespace {

using Kind = YamlNode::Kind;

Strings CommentOn(const std::string& path) {
  static const std::map<std::string, Strings> comments = {
      {"build.command",
       {"The job's flags stand here, so each variant gets those that it does not replace."}},
      {"build.env", {"The compiler of the baseline, `orig`. Each variant puts in its own."}},
      {"run",
       {"Variants are compared on one core, unless you give `threads` or `ranks` the counts",
        "that you run with."}},
      {"run.inputs", {"`as: .` puts a folder's files straight into each run's folder."}},
      {"check",
       {"A job has no check of the output, so a variant with a wrong answer can win, and",
        "fast-math is left out. Replace this with a check, such as:", "  check:",
        R"(    - value: 'energy = (\S+)')"}},
      {"metric", {"What is ranked: the last match in the standard output."}},
      {"variants", {"Or quick."}},
      {"scaling", {"Then runs the best variant on more and more cores."}}};
  const auto found = comments.find(path);
  return found == comments.end() ? Strings() : found->second;
}

std::string OnOneLine(const YamlNode& node) {
  if (node.kind() == Kind::kText) return YamlText(node.Bytes());
  Strings parts;
  if (node.kind() == Kind::kList) {
    for (const YamlNode& item : node.Items()) parts.push_back(OnOneLine(item));
    return "[" + Join(parts, ", ") + "]";
  }
  for (const auto& [key, value] : node.Entries())
    parts.push_back(YamlText(key) + ": " + OnOneLine(value));
  return "{" + Join(parts, ", ") + "}";
}

std::string Block(const YamlNode& map, const std::string& parents, const std::string& indent) {
  std::string text;
  for (const auto& [key, value] : map.Entries()) {
    if (indent.empty()) text += "\n";
    for (const std::string& line : CommentOn(parents + key))
      text += fmt::format("{}# {}\n", indent, line);
    text += indent + YamlText(key) + ":";
    if (value.kind() == Kind::kMap) {
      text += "\n" + Block(value, parents + key + ".", indent + "  ");
    } else if (value.Items().front().kind() == Kind::kMap) {
      text += "\n";
      for (const YamlNode& item : value.Items())
        text += fmt::format("{}  - {}\n", indent, OnOneLine(item));
    } else {
      text += " " + OnOneLine(value) + "\n";
    }
  }
  return text;
}

}  // namespace

Strings ConversionNotes(const TranslatedJob& job) {
  Strings notes;
  if (job.wrong_compiler) notes.push_back(job.wrong_compiler->text);
  for (const JobNote& note : job.notes) notes.push_back(note.text);
  for (const GitLogin* login : {&job.source_login, &job.data_login}) {
    if (login->empty()) continue;
    notes.push_back(fmt::format(
        "the credentials for {} are left out; give them to git's credential helper", login->url));
  }
  return notes;
}

std::string ConvertedJob(const TranslatedJob& job) {
  std::string text =
      "# Converted from a job file of QaaS.\n"
      "# `qaas plan qaas.yaml` lists what this would build, and `qaas run qaas.yaml` runs it.\n";
  for (const std::string& label : job.labels) text += fmt::format("# {}\n", label);
  for (const std::string& note : ConversionNotes(job)) text += fmt::format("# Note: {}\n", note);
  return text + Block(job.campaign, "", "");
}

}  // namespace qaas
