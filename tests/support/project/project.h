#pragma once

#include <functional>
#include <string>

#include "common/subprocess.h"
#include "proto/report.pb.h"
#include "tests/support/testing.h"

namespace qaas {

// A user's project, home and scratch folder, on which the real programs are run.
class Project : public testing::Test {
 protected:
  Project();
  // Whatever happened, nothing is left running.
  void TearDown() override;

  fs::path In(const fs::path& name) const { return folder_.path() / name; }
  fs::path Write(const fs::path& name, std::string_view text) const {
    return Put(In("project") / name, text);
  }
  void CopyProgram(const std::string& name) const;
  // sleeper.c with a Makefile, and a campaign file that ends with `rest`.
  void WriteSleeper(const std::string& rest) const;

  virtual Command QaasCommand(Strings arguments) const;
  Captured Qaas(const Strings& arguments) const;
  Captured Shell(const std::string& line) const;
  // Runs qaas.yaml, expects a verdict and returns the report.
  pb::Report Verdict(const Strings& more_arguments = {}) const;
  pb::Report ReadReport() const;
  std::string OnlyId() const;

  // Those that work for this project, whose command line contains `name`.
  std::vector<pid_t> Processes(const std::string& name = "") const;

  Environment environment_;

 private:
  TemporaryFolder folder_;
};

pb::VariantReport VariantOf(const pb::Report& report, const std::string& name);
pb::FunctionProfile FunctionOf(const pb::Profile& profile, const std::string& name);
// "OK", or "BUILD_FAILED: " and the reason.
std::string Outcome(const pb::Report& report, const std::string& name);
// Waits up to two minutes.
bool Eventually(const std::function<bool()>& condition);

}  // namespace qaas
