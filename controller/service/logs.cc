#include "controller/service/logs.h"

#include <fmt/format.h>

#include <map>

#include "common/blobs/digest.h"
#include "common/refusal.h"

namespace qaas {
namespace {

struct VariantLogs {
  // Several where newer compilers were tried first.
  Strings build_digests;
  std::string runs;
  int run_count = 0;
};

void AddRun(const pb::RunResult& run, const std::string& purpose, VariantLogs& logs) {
  logs.runs +=
      fmt::format("--- run {}{}: {}", ++logs.run_count, purpose.empty() ? "" : ", of " + purpose,
                  pb::RunResult::Status_Name(run.status()));
  if (run.has_seconds()) logs.runs += ", " + FormatDuration(run.seconds());
  if (!run.cpus().empty()) logs.runs += ", on CPUs " + run.cpus();
  if (!run.reason().empty()) logs.runs += ": " + run.reason();
  logs.runs += "\n" + run.output();
  if (!logs.runs.ends_with('\n')) logs.runs += '\n';
}

std::string BuildLog(const BlobOpener& open, const std::string& digest) {
  constexpr std::size_t kLargest = 4 << 20;
  if (digest.empty()) return "";
  try {
    std::string text = ReadSome(open(digest), kLargest);
    if (DigestOf(text) == digest) return text;
    throw BlobLost("the stored file " + digest + " is damaged");
  } catch (const BlobLost& error) {
    return fmt::format("qaas: this log cannot be shown: {}\n", error.what());
  }
}

}  // namespace

void ForEachLog(const History& history, const BlobOpener& open, const std::string& variant,
                const std::function<void(const pb::Log&)>& visit) {
  Strings order;
  std::map<std::string, VariantLogs> by_variant;
  for (const pb::CompletedTask& done : history) {
    if (done.result().has_build() && done.task().build().remarks_for().empty()) {
      const std::string& name = done.task().build().recipe().variant().name();
      if (!by_variant.contains(name)) order.push_back(name);
      by_variant[name].build_digests.push_back(done.result().build().log_digest());
    }
    if (done.result().has_train())
      AddRun(done.result().train().run(), "the training",
             by_variant[done.result().train().run().variant()]);
    for (const pb::RoundResult::Round& round : done.result().round().rounds()) {
      for (const pb::RunResult& run : round.runs()) {
        // A reference has runs, but no build.
        if (!by_variant.contains(run.variant())) order.push_back(run.variant());
        AddRun(run, done.task().workload(), by_variant[run.variant()]);
      }
    }
  }
  if (!variant.empty() && !by_variant.contains(variant)) {
    throw UserError(
        fmt::format("no variant '{}' has been built; these have: {}", variant, Join(order, ", ")));
  }

  for (const std::string& name : variant.empty() ? order : Strings{variant}) {
    const VariantLogs& logs = by_variant.at(name);
    pb::Log log;
    log.set_variant(name);
    log.set_step("build");
    for (const std::string& digest : logs.build_digests)
      *log.mutable_text() += BuildLog(open, digest);
    if (!logs.build_digests.empty()) visit(log);
    log.set_step("run");
    log.set_text(logs.runs);
    if (logs.run_count > 0) visit(log);
  }
}

}  // namespace qaas
