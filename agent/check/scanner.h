// Checks and metrics that read a run's output once, from start to end, in bounded memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/campaign.pb.h"
#include "proto/task.pb.h"

namespace qaas {

class Scanner {
 public:
  Scanner() = default;
  Scanner(const Scanner&) = delete;
  virtual ~Scanner() = default;

  virtual void Feed(std::string_view bytes) = 0;
  // After the last byte of a stream, or of each of several files.
  virtual void EndFile(const std::string& name) = 0;
  // After all of them, once: why the output is wrong, or empty.
  virtual std::string Fault() = 0;
  // Of the baseline's first run: what the same scanner is to be given for later runs.
  virtual std::string Notes() const { return ""; }
};

// The Notes of the baseline's first run. Absent for that run itself.
using BaselineNotes = std::optional<std::string>;

std::unique_ptr<Scanner> ScanValue(const pb::Check& check, BaselineNotes baseline);
// `contains` and `lacks`.
std::unique_ptr<Scanner> ScanPhrase(const pb::Check& check);
// `same` without a tolerance or a format.
std::unique_ptr<Scanner> ScanBytes(const pb::Check& check, BaselineNotes baseline);
// Sets `value` where Fault is empty. A metric that ranks must be above 0.
std::unique_ptr<Scanner> ScanMetric(const pb::Metric& metric, bool ranks, pb::MetricValue& value);

// "stdout" where `in` is empty.
inline std::string SourceOf(const std::string& in) { return in.empty() ? "stdout" : in; }

}  // namespace qaas
