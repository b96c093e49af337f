#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/check/scanner.h"
#include "agent/check/stream_capture.h"
#include "common/files.h"
#include "common/shell.h"
#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

// Judges one run's output by the campaign's metrics and checks. Starts no process: `command` checks
// are the caller's to run.
//
// The reference is an archive of
//   notes/N         what check N kept: values, or digests
//   stdout, stderr  where a check needs them whole
//   near/           the files that `same` compares with a tolerance
//   folder/         what commands name under {reference}
class Judge {
 public:
  struct Folders {
    fs::path run;
    // Empty at first, and ours to write in.
    fs::path spare;
    // Unpacked. Absent for the run that is to become the reference.
    std::optional<fs::path> reference;
  };

  // Leaves out what only `once` commands need, unless it is a `first_run` or has no reference.
  Judge(const pb::Campaign& campaign, Folders folders, bool first_run,
        const CaptureLimits& limits = {});

  // For the program's output, while it runs.
  StreamCapture& out() { return out_; }
  StreamCapture& err() { return err_; }

  // Once the program has ended, once: the first reason why its output is wrong, or empty.
  std::string Fault();

  // These three follow a Fault that was empty.
  const std::vector<pb::MetricValue>& metrics() const { return metrics_; }
  void WriteReference(const fs::path& archive) const;
  // Adds {reference}, {stdout}, {reference_stdout} and the same for stderr.
  void AddCommandPaths(const fs::path& reference, Placeholders& placeholders) const;

 private:
  StreamCapture* StreamCalled(const std::string& source);
  std::unique_ptr<Scanner> ScannerFor(int check_index) const;
  void Attach(std::unique_ptr<Scanner> scanner, const std::string& in);
  void KeepStream(const std::string& source);
  std::string Finish(Scanner& scanner, const std::string& in);
  std::string NearFault(const pb::Check& check);

  const pb::Campaign& campaign_;
  Folders folders_;
  StreamCapture out_;
  StreamCapture err_;
  std::vector<pb::MetricValue> metrics_;
  // One for each check, or null where it has none; then one for each metric.
  std::vector<std::unique_ptr<Scanner>> scanners_;
};

}  // namespace qaas
