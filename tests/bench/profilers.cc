#include "tests/bench/profilers.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include "agent/profile/categories.h"
#include "agent/sample/samples.h"
#include "common/installation.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "proto/report.pb.h"

namespace qaas {
namespace {

Strings Joined(Strings words, const Strings& more, const Strings& last = {}) {
  Append(words, more);
  Append(words, last);
  return words;
}

struct Row {
  std::string module;
  std::string function;
  double weight = 0;
  bool in_user_mode = true;
};

void AddShares(const std::vector<Row>& rows, Profiled& profiled) {
  double all = 0;
  double user = 0;
  for (const Row& row : rows) {
    all += row.weight;
    if (row.in_user_mode) user += row.weight;
  }
  for (const Row& row : rows) {
    profiled.shares[row.function] += row.weight / all;
    if (!row.in_user_mode || IsLibraryName(row.module) || row.module.starts_with('[')) continue;
    profiled.program_shares[row.function] += row.weight / user;
  }
}

}  // namespace

std::string OutputOf(const Strings& command) {
  const Captured ran = Capture({.arguments = command}, std::chrono::minutes(30));
  if (!ran.ok()) throw std::runtime_error(ShellJoin(command) + " failed:\n" + ran.err);
  return ran.out;
}

Profilers::Profilers() {
  fs::permissions(folder_.path(), fs::perms::all);
  Strings as_user;
  if (geteuid() == 0) {
    rights_.push_back({"root"});
    as_user = {"setpriv",        "--reuid=65534", "--regid=65534",
               "--clear-groups", "env",           "HOME=" + folder_.path().string()};
  }
  rights_.push_back({"user", as_user, as_user});
  rights_.push_back({"user, timers", Joined(as_user, {Build("without_perf")}), as_user});
}

fs::path Profilers::Build(const std::string& name) const {
  fs::path program = folder_.path() / name;
  OutputOf({"gcc", "-O2", "-g", fs::path(QAAS_SOURCE_DIR) / "tests/programs" / (name + ".c"), "-o",
            program});
  return program;
}

pb::Profile Profilers::ProfileOf(const Rights& rights, const Strings& command,
                                 std::string* output) const {
  const fs::path out = folder_.path() / "out";
  RemoveTree(out);
  const std::string printed = OutputOf(
      Joined(rights.for_qaas, {MainProgram("qaas"), "profile", "--out", out, "--"}, command));
  if (output != nullptr) *output = printed;
  pb::Report report;
  if (!google::protobuf::util::JsonStringToMessage(ReadFile(out / "report.json"), &report).ok()) {
    throw std::runtime_error("cannot read the report");
  }
  return report.profiles(0);
}

Profiled Profilers::Qaas(const Rights& rights, const Strings& command) const {
  Profiled profiled;
  const pb::Profile profile = ProfileOf(rights, command, &profiled.output);
  std::vector<Row> rows;
  for (const pb::FunctionProfile& function : profile.functions()) {
    rows.push_back(
        {function.module(), function.name(), function.share(), !function.module().empty()});
  }
  AddShares(rows, profiled);
  return profiled;
}

double Profilers::QaasAnalysisSeconds(const Rights& rights, const Strings& command) const {
  const fs::path stamp = folder_.path() / "ended";
  const fs::path out = folder_.path() / "out";
  for (const fs::path& old : {stamp, out}) RemoveTree(old);
  OutputOf(Joined(
      rights.for_qaas,
      {MainProgram("qaas"), "profile", "--out", out, "--", "sh", "-c", R"("$@" && : >"$0")", stamp},
      command));
  return InSeconds(fs::file_time_type::clock::now() - fs::last_write_time(stamp));
}

Strings Profilers::Recorder(const Rights& rights) const {
  const fs::path data = folder_.path() / "perf.data";
  fs::remove(data);
  return Joined(rights.for_perf, {"perf", "record", "-N", "--no-bpf-event", "-o", data, "--"});
}

std::string Profilers::PerfRecord(const Rights& rights, const Strings& command) const {
  return OutputOf(Joined(Recorder(rights), command));
}

std::string Profilers::PerfReport(const Rights& rights, const Strings& options) const {
  return OutputOf(Joined(rights.for_perf,
                         {"perf", "report", "-i", folder_.path() / "perf.data", "--stdio", "-q"},
                         options));
}

double Profilers::PerfReportSeconds(const Rights& rights, const Strings& options) const {
  const auto start = std::chrono::steady_clock::now();
  PerfReport(rights, options);
  return InSeconds(std::chrono::steady_clock::now() - start);
}

std::pair<Profiled, Profiled> Profilers::QaasUnderPerf(const Rights& rights,
                                                       const Strings& command) const {
  // perf has made itself the user already.
  const Strings wrapper(rights.for_qaas.begin() + std::ssize(rights.for_perf),
                        rights.for_qaas.end());
  const Profiled ours = Qaas({.for_qaas = Joined(Recorder(rights), wrapper)}, command);
  constexpr std::size_t kLongestProcessName = 15;
  const std::string name =
      fs::path(command.at(0)).filename().string().substr(0, kLongestProcessName);
  const std::string table =
      PerfReport(rights, {"--comms", name, "-t", "\t", "-F", "sample,dso,sym,comm"});
  std::vector<Row> rows;
  for (const std::string& line : Split(table, '\n')) {
    const Strings cells = Split(line, '\t');
    if (cells.size() < 3) continue;
    // As in "[.] main".
    const std::string_view symbol = Trim(cells[2]);
    rows.push_back({std::string(Trim(cells[1])), std::string(symbol.substr(4)), std::stod(cells[0]),
                    symbol.starts_with("[.]")});
  }
  Profiled theirs;
  AddShares(rows, theirs);
  return {ours, theirs};
}

}  // namespace qaas
