#include "tests/bench/profilers.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include "agent/profile/categories.h"
#include "agent/sample/sampler.h"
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

template <typename Action>
double SecondsOf(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return InSeconds(std::chrono::steady_clock::now() - start);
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

Profiled Profilers::Qaas(const Rights& rights, const Strings& command) const {
  const fs::path out = folder_.path() / "out";
  RemoveTree(out);
  Profiled profiled;
  const double seconds = SecondsOf([&] {
    profiled.output = OutputOf(
        Joined(rights.for_qaas, {MainProgram("qaas"), "profile", "--out", out, "--"}, command));
  });
  pb::Report report;
  if (!google::protobuf::util::JsonStringToMessage(ReadFile(out / "report.json"), &report).ok()) {
    throw std::runtime_error("cannot read the report");
  }
  profiled.analysis_seconds = seconds - report.profiles(0).metrics().total_seconds();
  std::vector<Row> rows;
  for (const pb::FunctionProfile& function : report.profiles(0).functions()) {
    rows.push_back(
        {function.module(), function.name(), function.share(), !function.module().empty()});
  }
  AddShares(rows, profiled);
  return profiled;
}

Profiled Profilers::Perf(const Rights& rights, const Strings& command) const {
  const fs::path data = folder_.path() / "perf.data";
  fs::remove(data);
  Profiled profiled;
  profiled.output =
      OutputOf(Joined(rights.for_perf,
                      {"perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock", "-c",
                       std::to_string(SamplingPeriod(1).count()), "-o", data, "--"},
                      command));
  std::string table;
  profiled.analysis_seconds = SecondsOf([&] {
    table = OutputOf(Joined(rights.for_perf, {"perf", "report", "-i", data, "--stdio", "-q", "-t",
                                              "\t", "-F", "sample,dso,sym"}));
  });
  std::vector<Row> rows;
  for (const std::string& line : Split(table, '\n')) {
    const Strings cells = Split(line, '\t');
    if (cells.size() < 3) continue;
    // As in "[.] main".
    const std::string_view symbol = Trim(cells[2]);
    rows.push_back({std::string(Trim(cells[1])), std::string(symbol.substr(4)), std::stod(cells[0]),
                    symbol.starts_with("[.]")});
  }
  AddShares(rows, profiled);
  return profiled;
}

}  // namespace qaas
