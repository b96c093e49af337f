#include "tests/support/project/project.h"

#include <google/protobuf/util/json_util.h>

#include <thread>

#include "common/installation.h"

namespace qaas {

Project::Project() : environment_{{"PATH", Lookup(CurrentEnvironment(), "PATH")}} {
  environment_.insert(
      {{"HOME", In("user")}, {"QAAS_HOME", In("home")}, {"QAAS_SCRATCH", In("scratch")}});
  for (const char* name : {"project", "user", "scratch"}) fs::create_directory(In(name));
}

void Project::TearDown() {
  EXPECT_TRUE(Eventually([&] { return Processes().empty(); }));
}

void Project::CopyProgram(const std::string& name) const {
  Write(name, ReadFile(fs::path(QAAS_SOURCE_DIR) / "tests/programs" / name));
}

void Project::WriteSleeper(const std::string& rest) const {
  CopyProgram("sleeper.c");
  Write("Makefile",
        "sleeper: sleeper.o\n\t$(CC) -o $@ $^\nsleeper.o: sleeper.c\n\t$(CC) -O2 -c $<\n");
  Write("qaas.yaml", "build: {executable: sleeper}\ncheck: [{value: 'answer = (\\S+)'}]\n" + rest);
}

Command Project::QaasCommand(Strings arguments) const {
  arguments.insert(arguments.begin(), MainProgram("qaas"));
  return {.arguments = arguments, .environment = environment_, .folder = In("project")};
}

Captured Project::Qaas(const Strings& arguments) const {
  return Capture(QaasCommand(arguments), std::chrono::seconds(280));
}

Captured Project::Shell(const std::string& line) const {
  return Capture(
      {.arguments = {"sh", "-c", line}, .environment = environment_, .folder = In("project")});
}

pb::Report Project::Verdict(const Strings& more_arguments) const {
  Strings arguments = {"run", "qaas.yaml", "--out", In("out")};
  Append(arguments, more_arguments);
  const Captured ran = Qaas(arguments);
  if (!ran.ok()) throw std::runtime_error("qaas run failed:\n" + ran.out + ran.err);
  return ReadReport();
}

pb::Report Project::ReadReport() const {
  pb::Report report;
  EXPECT_TRUE(
      google::protobuf::util::JsonStringToMessage(ReadFile(In("out/report.json")), &report).ok());
  return report;
}

std::string Project::OnlyId() const {
  return Split(Split(Qaas({"list"}).out, '\n').at(1), ' ').at(0);
}

std::vector<pid_t> Project::Processes(const std::string& name) const {
  std::vector<pid_t> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    if (!MatchesAny({"[1-9]*"}, entry.path().filename())) continue;
    try {
      if (ReadFile(entry.path() / "environ").find("HOME=" + In("user").string()) !=
              std::string::npos &&
          ReadFile(entry.path() / "cmdline").find(name) != std::string::npos) {
        found.push_back(std::stoi(entry.path().filename()));
      }
    } catch (const std::system_error&) {
      continue;  // It has ended, or is another user's.
    }
  }
  return found;
}

pb::VariantReport VariantOf(const pb::Report& report, const std::string& name) {
  for (const pb::VariantReport& variant : report.variants()) {
    if (variant.name() == name) return variant;
  }
  throw std::runtime_error("the report has no variant " + name);
}

pb::FunctionProfile FunctionOf(const pb::Profile& profile, const std::string& name) {
  for (const pb::FunctionProfile& function : profile.functions()) {
    if (function.name() == name) return function;
  }
  throw std::runtime_error("no " + name + " in " + profile.DebugString());
}

std::string Outcome(const pb::Report& report, const std::string& name) {
  const pb::VariantReport variant = VariantOf(report, name);
  const std::string& status = pb::VariantReport::Status_Name(variant.status());
  return variant.status() == pb::VariantReport::OK ? status : status + ": " + variant.reason();
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace qaas
