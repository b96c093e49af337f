#include "toolchain/shim/shim_log.h"

#include "common/records.h"

namespace qaas {
namespace {

void AddFiles(Record& record, std::string_view name, const std::vector<LoggedFile>& files) {
  for (const LoggedFile& file : files) record.AddAll(name, {file.path, file.fingerprint});
}

std::vector<LoggedFile> GetFiles(const Record& record, std::string_view name) {
  const Strings parts = record.GetAll(name);
  std::vector<LoggedFile> files;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) files.push_back({parts[i], parts[i + 1]});
  return files;
}

}  // namespace

std::string Fingerprint(std::string_view content) {
  return std::to_string(content.size()) + "-" +
         std::to_string(std::hash<std::string_view>()(content));
}

std::size_t SizeIn(const std::string& fingerprint) { return std::stoull(fingerprint); }

bool WasCompiled(const std::string& glob, const std::vector<LoggedStep>& log) {
  for (const LoggedStep& step : log) {
    for (const LoggedSource& source : step.sources) {
      if (PathMatches(glob, source.path)) return true;
    }
  }
  return false;
}

std::string Encode(const LoggedStep& step) {
  Record record;
  record.Add("command", step.command);
  record.Add("compiler", step.compiler);
  record.Add("driver", KeyOf(step.driver));
  if (step.links) record.Add("links", "yes");
  if (step.borrowed_compiler) record.Add("borrowed", "yes");
  for (const LoggedSource& source : step.sources) {
    record.AddAll("source", {source.path, KeyOf(source.language)});
  }
  record.AddAll("flag", step.flags);
  record.AddAll("removed", step.removed);
  record.AddAll("target", step.target_flags);
  AddFiles(record, "input", step.inputs);
  AddFiles(record, "output", step.outputs);
  record.Add("exit", std::to_string(step.exit_code));
  record.Add("folder", step.folder.native());
  record.Add("remarks", step.remarks_folder.native());
  if (step.used_profile) record.Add("used_profile", "yes");
  if (step.trained_otherwise) record.Add("trained_otherwise", "yes");
  record.Add("stale_profile", step.stale_profile);
  return record.Encode();
}

std::vector<LoggedStep> DecodeShimLog(std::string_view bytes) {
  std::vector<LoggedStep> steps;
  for (const Record& record : Record::DecodeAll(bytes)) {
    LoggedStep& step = steps.emplace_back(LoggedStep{
        .command = record.Get("command"),
        .compiler = record.Get("compiler"),
        .driver = LanguageByKey(record.Get("driver")).value(),
        .links = !record.Get("links").empty(),
        .borrowed_compiler = !record.Get("borrowed").empty(),
        .flags = record.GetAll("flag"),
        .removed = record.GetAll("removed"),
        .target_flags = record.GetAll("target"),
        .inputs = GetFiles(record, "input"),
        .outputs = GetFiles(record, "output"),
        .exit_code = std::stoi(record.Get("exit")),
        .folder = record.Get("folder"),
        .remarks_folder = record.Get("remarks"),
        .used_profile = !record.Get("used_profile").empty(),
        .trained_otherwise = !record.Get("trained_otherwise").empty(),
        .stale_profile = record.Get("stale_profile"),
    });
    const Strings sources = record.GetAll("source");
    for (std::size_t i = 0; i + 1 < sources.size(); i += 2) {
      step.sources.push_back({sources[i], LanguageByKey(sources[i + 1]).value()});
    }
  }
  return steps;
}

}  // namespace qaas
